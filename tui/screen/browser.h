/* SPDX-License-Identifier: MIT */
/*
 * The state of the screen: a stack of levels, and the settings that apply to all of them. It
 * belongs to the main thread, and does not use the terminal.
 */
#ifndef LOCKTOP_TUI_SCREEN_BROWSER_H
#define LOCKTOP_TUI_SCREEN_BROWSER_H

#include "model/insights/insight.h"
#include "model/insights/trend.h"
#include "model/query/table.h"
#include "tui/run/session.h"
#include "tui/screen/page.h"

#define LEVELS_MAX 128
#define SEARCH_MAX 128
#define NO_SUCH_WAITS \
	"There are no such waits in this class and window. C and w change those; Esc goes back."

enum pane {
	PANE_TABLE,
	PANE_DETAILS,
	PANE_INSIGHTS,
	PANE_HELP,
};

/* What the user is typing in the footer. */
enum prompt {
	PROMPT_NONE,
	PROMPT_SEARCH,
	PROMPT_TIME,
};

struct level {
	enum pane pane;
	enum view_id view;
	class_set classes; /* those that are shown */
	size_t steps;	   /* how many of browser->steps filter this level's waits */
	size_t first_step; /* details only: the index of the step that opened this level */
	char title[256];   /* details only: the subject, for the breadcrumb */
	char search[SEARCH_MAX];
	size_t cursor, top; /* the positions of the cursor and of the first row on the screen */
	uint64_t selected;  /* the identity of the row that the cursor follows, or 0 */
};

struct window {
	const char *name;
	uint64_t span;
};

struct expansion {
	uint64_t identity;
	bool expanded;
};

struct headline {
	struct page page;
	int height; /* at one width it only grows, so that the table does not jump */
};

struct cached_selection {
	struct selection selection;
	uint64_t hash;
};

struct browser {
	struct session *session;
	struct store *store;
	uint64_t version; /* incremented whenever the store changes */
	uint64_t last_sample_at;
	bool ended;		   /* no more samples will arrive */
	struct error replay_error; /* why a replay ended early, or empty */
	int columns, rows;	   /* the terminal's size */
	size_t capacity;	   /* how many rows or page entries fit on the screen */

	struct level levels[LEVELS_MAX];
	size_t depth;				     /* the index of the current level */
	struct grouping_value steps[2 * LEVELS_MAX]; /* the drill-down, as in "this lock" */

	enum column_id sort;
	bool reverse, only_waiting;
	enum grouping trees[VIEWS]; /* each view's tree, or GROUPING_NONE for a flat list */
	size_t window;		    /* an index into windows[] */
	uint64_t delay;	    /* in a replay, the last interval's length; DELAY_MAX at first */
	uint64_t paused_at; /* 0, or the latest time shown since the user paused */

	/* A log of the rows and blocks that the user has expanded or collapsed, oldest first. */
	ARRAY(struct expansion) expansions;

	enum prompt prompt;
	char typed_time[SEARCH_MAX];
	bool counts_cycles; /* a row has had them, so their column stays */
	bool quitting;
	char message[512]; /* shown in the footer until the next key press */
	struct recorder *saving;
	char saved_as[64];

	/* Cached results and the hashes of their inputs; see view_cache.h. */
	struct cached_selection all_waits, table_waits, details_waits, graph_waits;
	struct comparison all_changes, table_changes; /* of the first two, with the baseline */
	struct insights insights;
	struct trend trend;
	struct headline headline;
	struct table table;
	struct page page;
	uint64_t insights_hash, table_hash, order_hash, page_hash;
};

enum {
	WINDOW_SHORT,
	WINDOW_LONG,
	WINDOW_SINCE_START,
	WINDOW_LAST_INTERVAL,
};

/* The time windows that the w key cycles through. The last entry has no name. */
extern const struct window windows[];

void browser_init(struct browser *browser, struct session *session);
void browser_free(struct browser *browser);

static inline struct level *browser_level(struct browser *browser)
{
	return &browser->levels[browser->depth];
}

/* The percentage of a recording that has been read, or -1 if no file is being read. */
static inline int browser_progress(const struct browser *browser)
{
	const struct replay *replay = browser->session->replay;

	return replay && !browser->ended ? replay_progress(replay) : -1;
}

/* The time from which the figures are marked as stale, unless another sample arrives first. */
static inline uint64_t browser_stale_at(const struct browser *browser)
{
	return browser->last_sample_at + 2 * browser->delay + SECOND;
}

/* Pushes a level with the same view, classes and steps. Returns NULL if the stack is full. */
struct level *browser_push(struct browser *browser, enum pane pane);

/* Pushes the details of the waits that also match @step, and @split if that has a grouping. */
void browser_open_details(struct browser *browser, struct grouping_value step,
			  struct grouping_value split);

/* The topmost level that shows a table. */
struct level *browser_table_level(struct browser *browser);

bool browser_can_sort(struct browser *browser, enum column_id id);

/* The column that the user sorts by, or the total wait if the current view lacks that column. */
enum column_id browser_sort(struct browser *browser);

bool browser_is_expanded(const struct browser *browser, uint64_t identity, bool by_default);
void browser_set_expanded(struct browser *browser, uint64_t identity, bool expanded);

/* Sets the message in the footer. */
void browser_say(struct browser *browser, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#endif
