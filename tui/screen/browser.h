/* SPDX-License-Identifier: MIT */
/*
 * Where the user is: a trail of levels, each narrowing the waits of the one before, and the
 * settings that hold for all of them. Nothing here knows the terminal, or changes what is
 * collected.
 */
#ifndef LOCKTOP_TUI_SCREEN_BROWSER_H
#define LOCKTOP_TUI_SCREEN_BROWSER_H

#include "model/insights/insight.h"
#include "model/query/table.h"
#include "tui/run/session.h"
#include "tui/screen/page.h"

#define LEVELS_MAX 128
#define SEARCH_MAX 128
#define NO_SUCH_WAITS "There are no such waits in this window. Esc goes back, and w widens it."

enum pane {
	PANE_TABLE,
	PANE_DETAILS,
	PANE_INSIGHTS,
	PANE_HELP,
};

struct level {
	enum pane pane;
	enum view_id view;
	size_t steps;	   /* how many of the browser's steps narrow it */
	size_t first_step; /* details: the first of those that are its own */
	char title[256];   /* details: of what, as last seen */
	char search[SEARCH_MAX];
	size_t cursor, top;
	uint64_t selected;   /* the identity under the cursor, once the user has chosen a row */
	int widths[COLUMNS]; /* which only grow, so that columns do not jump */
};

struct window {
	const char *name;
	uint64_t span;
};

/* What was last made, and a hash of all that it was made from. */
struct cached {
	struct selection selection;
	uint64_t basis;
};

struct browser {
	struct session *session;
	struct store *store;
	uint64_t version;    /* of the store's contents */
	uint64_t heard;	     /* when the last interval arrived */
	bool ended;	     /* no more will */
	struct error damage; /* what ended a recording early, or empty */

	struct level levels[LEVELS_MAX];
	size_t depth; /* the current level's place */
	struct grouping_value steps[2 * LEVELS_MAX];

	enum column_id sort;
	bool reverse, only_waiting;
	enum grouping trees[VIEWS];
	size_t window;
	uint64_t delay; /* of a recording: its last interval's length, or DELAY_MAX before any */
	uint64_t
		frozen; /* when paused, the newest moment that shows; store->pin is the one shown */

	/* What the user has expanded or collapsed. */
	struct idmap fold_index;
	ARRAY(bool) folds;
	uint64_t fold_changes;

	bool searching, quitting;
	char message[512]; /* until the next key */
	struct recorder *saving;
	char saved_as[64];

	/* Kept by tui/screen/view_cache.c. */
	int columns, rows;
	size_t capacity;
	struct cached whole, listed, focused, history;
	struct insights insights;
	struct table table;
	struct page page;
	uint64_t insights_basis, table_basis, order_basis, page_basis;
};

/* Ends with an entry that has no name. */
extern const struct window windows[];

void browser_init(struct browser *browser, struct session *session);
void browser_free(struct browser *browser);

static inline struct level *browser_level(struct browser *browser)
{
	return &browser->levels[browser->depth];
}

/* From 0 to 100 while a file is being read, and otherwise -1. */
static inline int browser_progress(const struct browser *browser)
{
	const struct replay *replay = browser->session->replay;

	return replay && !browser->ended ? replay_progress(replay) : -1;
}

/* The time from which the figures are marked as stale, unless another sample arrives first. */
static inline uint64_t browser_stale_at(const struct browser *browser)
{
	return browser->heard + 2 * browser->delay + SECOND;
}

/* Goes one level deeper, with the same view and steps. Returns NULL at the limit. */
struct level *browser_push(struct browser *browser, enum pane pane);

/* Opens the details of the waits that also match @step and, unless it is GROUPING_NONE, @place. */
void browser_focus(struct browser *browser, struct grouping_value step,
		   struct grouping_value place);

/* The level whose table shows, or would after going back. */
struct level *browser_table_level(struct browser *browser);

/* The column that the user sorts by, or the total wait if the current view lacks that column. */
enum column_id browser_sort(struct browser *browser);

bool browser_is_unfolded(const struct browser *browser, uint64_t fold, bool by_default);
void browser_fold(struct browser *browser, uint64_t fold, bool unfolded);

void browser_say(struct browser *browser, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#endif
