// SPDX-License-Identifier: MIT
#include "tui/screen/browser.h"

#include <stdarg.h>
#include <stdio.h>

#define WINDOW_SINCE_START 2

const struct window windows[] = {
	{ "last 10 s", 10 * SECOND },
	{ "last 60 s", STORE_WINDOW_MAX },
	[WINDOW_SINCE_START] = { "since start", SPAN_SINCE_START },
	{ "last interval", SPAN_LAST_INTERVAL },
	{ 0 },
};

void browser_init(struct browser *browser, struct session *session)
{
	const struct options *options = session->options;

	*browser = (struct browser){
		.session = session,
		.store = &session->store,
		.version = 1,
		.heard = clock_now(),
		.levels = { { .pane = PANE_TABLE, .view = options->views[0] } },
		.sort = options->sort,
		.trees = { [VIEW_CGROUP] = GROUPING_SUBTREE },
		.delay = session->replay ? DELAY_MAX : options->delay,
	};
	/* The end of a recording is seldom its most telling part. */
	if (session->replay && replay_progress(session->replay) >= 0)
		browser->window = WINDOW_SINCE_START;
}

void browser_free(struct browser *browser)
{
	idmap_free(&browser->fold_index);
	array_free(&browser->folds);
	table_free(&browser->table);
	page_free(&browser->page);
	selection_free(&browser->whole.selection);
	selection_free(&browser->listed.selection);
	selection_free(&browser->focused.selection);
	selection_free(&browser->history.selection);
}

struct level *browser_push(struct browser *browser, enum pane pane)
{
	struct level *level = browser_level(browser);

	if (browser->depth + 1 == LEVELS_MAX) {
		browser_say(browser, "This is as deep as it goes; Esc goes back.");
		return NULL;
	}
	browser->depth++;
	level[1] = (struct level){ .pane = pane, .view = level->view, .steps = level->steps };
	return level + 1;
}

void browser_focus(struct browser *browser, struct grouping_value step, struct grouping_value place)
{
	struct level *level = browser_push(browser, PANE_DETAILS);

	if (!level)
		return;
	level->first_step = level->steps;
	browser->steps[level->steps++] = step;
	if (place.grouping)
		browser->steps[level->steps++] = place;
}

struct level *browser_table_level(struct browser *browser)
{
	struct level *level = browser_level(browser);

	while (level->pane != PANE_TABLE)
		level--;
	return level;
}

enum column_id browser_sort(struct browser *browser)
{
	return view_has_figure(browser_table_level(browser)->view, browser->sort) ?
		       browser->sort :
		       COLUMN_WAIT_TOTAL;
}

bool browser_is_unfolded(const struct browser *browser, uint64_t fold, bool by_default)
{
	uint32_t at = idmap_get(&browser->fold_index, fold);

	return at == IDMAP_NONE ? by_default : browser->folds.items[at];
}

void browser_fold(struct browser *browser, uint64_t fold, bool unfolded)
{
	uint32_t at = array_reserve(&browser->folds, 1) ?
			      IDMAP_NONE :
			      idmap_intern(&browser->fold_index, fold, browser->folds.count);

	if (at == IDMAP_NONE)
		return;
	browser->folds.count += at == browser->folds.count;
	browser->folds.items[at] = unfolded;
	browser->fold_changes++;
}

void browser_say(struct browser *browser, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(browser->message, sizeof(browser->message), format, args);
	va_end(args);
}
