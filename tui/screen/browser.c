// SPDX-License-Identifier: MIT
#include "tui/screen/browser.h"

#include <stdarg.h>
#include <stdio.h>

const struct window windows[] = {
	[WINDOW_SHORT] = { "last 10 s", 10 * SECOND },
	[WINDOW_LONG] = { "last 60 s", STORE_WINDOW_MAX },
	[WINDOW_SINCE_START] = { "since start", SPAN_SINCE_START },
	[WINDOW_LAST_INTERVAL] = { "last interval", SPAN_LAST_INTERVAL },
	{ 0 },
};

void browser_init(struct browser *browser, struct session *session)
{
	const struct options *options = session->options;

	*browser = (struct browser){
		.session = session,
		.store = &session->store,
		.version = 1,
		.last_sample_at = clock_now(),
		.levels = { { .pane = PANE_TABLE,
			      .view = options->views_given ? options->views[0] : VIEW_LOCK,
			      .classes = options->classes & CLASS_SET_LOCKS ?: options->classes } },
		.sort = options->sort,
		.trees = { [VIEW_CGROUP] = GROUPING_SUBTREE },
		.delay = session->replay ? DELAY_MAX : options->delay,
	};
	/* Start with all of a recording: its last seconds are seldom the interesting ones. */
	if (session->replay && replay_progress(session->replay) >= 0)
		browser->window = WINDOW_SINCE_START;
}

void browser_free(struct browser *browser)
{
	array_free(&browser->expansions);
	table_free(&browser->table);
	array_free(&browser->page.entries);
	array_free(&browser->headline.page.entries);
	comparison_free(&browser->all_changes);
	comparison_free(&browser->table_changes);
	selection_free(&browser->all_waits.selection);
	selection_free(&browser->table_waits.selection);
	selection_free(&browser->details_waits.selection);
	selection_free(&browser->graph_waits.selection);
}

struct level *browser_push(struct browser *browser, enum pane pane)
{
	struct level *level = browser_level(browser);

	if (browser->depth + 1 == LEVELS_MAX) {
		browser_say(browser, "This is as deep as it goes; Esc goes back.");
		return NULL;
	}
	browser->depth++;
	level[1] = (struct level){
		.pane = pane, .view = level->view, .classes = level->classes, .steps = level->steps
	};
	return level + 1;
}

void browser_open_details(struct browser *browser, struct grouping_value step,
			  struct grouping_value split)
{
	struct level *level = browser_push(browser, PANE_DETAILS);

	if (!level)
		return;
	level->first_step = level->steps;
	browser->steps[level->steps++] = step;
	if (split.grouping)
		browser->steps[level->steps++] = split;
}

struct level *browser_table_level(struct browser *browser)
{
	struct level *level = browser_level(browser);

	while (level->pane != PANE_TABLE)
		level--;
	return level;
}

bool browser_can_sort(struct browser *browser, enum column_id id)
{
	return column_is_sortable(id) && view_has_column(browser_table_level(browser)->view, id) &&
	       (!column_compares(id) || browser->session->baseline);
}

enum column_id browser_sort(struct browser *browser)
{
	return browser_can_sort(browser, browser->sort) ? browser->sort : COLUMN_WAIT_TOTAL;
}

bool browser_is_expanded(const struct browser *browser, uint64_t identity, bool by_default)
{
	for (size_t at = browser->expansions.count; at--;)
		if (browser->expansions.items[at].identity == identity)
			return browser->expansions.items[at].expanded;
	return by_default;
}

void browser_set_expanded(struct browser *browser, uint64_t identity, bool expanded)
{
	if (browser_is_expanded(browser, identity, !expanded) != expanded)
		array_push(&browser->expansions, (struct expansion){ identity, expanded });
}

void browser_say(struct browser *browser, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(browser->message, sizeof(browser->message), format, args);
	va_end(args);
}
