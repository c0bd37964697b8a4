// SPDX-License-Identifier: MIT
#include "tui/screen/column_widths.h"

#include <sys/param.h>

#include "tui/screen/cells.h"
#include "tui/screen/classes.h"

#define COLUMN_GAP 1
#define TIME_WIDTH 9
#define NAME_WIDTH_MIN 8
#define UNLIMITED LINE_COLUMNS_MAX
#define HOLDER_FIRST_COLUMNS 100

/* Two pseudo-columns: the current view's name column, and the bar that follows the share. */
#define NAME COLUMNS
#define BAR (COLUMNS + 1)

/*
 * A column gets its full width at the priority in its entry of columns[]. Text and the bar can be
 * shortened, so they also get a part of their width at these priorities.
 */
static const struct widening {
	int priority, column, width;
} widenings[] = {
	{ 28, NAME, 20 },	 { 22, NAME, 22 },
	{ 21, COLUMN_NAME, 34 }, { 20, COLUMN_CGROUP, 16 },
	{ 19, COLUMN_NAME, 42 }, { 15, NAME, 34 },
	{ 13, NAME, 48 },	 { 12, COLUMN_CGROUP, 32 },
	{ 9, BAR, 8 },		 { 7, NAME, 72 },
	{ 1, BAR, 16 },
};

struct plan {
	struct column_widths *result;
	struct browser *browser;
	struct level *level;
	size_t rows; /* on the screen */
	int room;    /* the width that no column has taken yet */
};

/* Whether the table would show the column on a terminal of unlimited width. */
static bool is_wanted(const struct plan *plan, enum column_id id)
{
	const struct options *options = plan->browser->session->options;

	if (!view_has_column(plan->level->view, id))
		return id == column_of_split(options->split);
	if (column_is_among(id, options->fields) || id == browser_sort(plan->browser))
		return true;
	if (!classes_have_column(plan->level->classes, id))
		return false;
	/* Beside a lock's name alone, the holder's state would seem to be the lock's. */
	if (id == COLUMN_HOLDER_STATE && plan->level->view == VIEW_LOCK)
		return plan->result->widths[COLUMN_HOLDER];
	if (!column_is_figure(id))
		return true;
	return !options->fields[0] &&
	       (id != COLUMN_CYCLES || column_is_known(id, &plan->browser->table));
}

/* On a terminal that has room for them, a lock's holder and its state displace the count. */
static int priority_of(const struct plan *plan, enum column_id id)
{
	if (plan->level->view != VIEW_LOCK || plan->browser->columns < HOLDER_FIRST_COLUMNS ||
	    !is_wanted(plan, COLUMN_HOLDER))
		return columns[id].priority;
	if (id == COLUMN_HOLDER || id == COLUMN_HOLDER_STATE)
		return 21;
	return id == COLUMN_CONTENDED ? 20 : columns[id].priority;
}

static int needed_width(const struct plan *plan, enum column_id id)
{
	int *width = &plan->level->widths[id];

	/* The share follows the default sort column, whose arrow fills the gap between them. */
	*width = MAX(*width, text_width(columns[id].heading) + (id == COLUMN_SHARE));
	if (columns[id].unit == UNIT_TIME)
		*width = MAX(*width, TIME_WIDTH);
	for (size_t at = plan->level->top; at < plan->level->top + plan->rows; at++) {
		struct line cell;

		cells_draw(&cell, UNLIMITED, plan->browser, id,
			   table_row(&plan->browser->table, at));
		*width = MAX(*width, cell.width);
	}
	return *width;
}

/* Raises *@width to @wanted if there is room for that, or else with @partly as far as it can. */
static void take_room(struct plan *plan, int *width, int wanted, bool partly)
{
	int cost = wanted - *width + (*width ? 0 : COLUMN_GAP);

	if (cost > plan->room && partly) {
		wanted -= cost - plan->room;
		cost = plan->room;
	}
	if (wanted > *width && cost <= plan->room) {
		*width = wanted;
		plan->room -= cost;
	}
}

/* Gives a column the width that its cells need, up to @limit. A figure is never cut short. */
static void widen(struct plan *plan, int column, int limit)
{
	enum column_id name = views[plan->level->view].name_column;
	enum column_id id = column == NAME ? name : (enum column_id)column;
	int *widths = plan->result->widths, needed;

	if (column == BAR) {
		if (widths[COLUMN_SHARE])
			take_room(plan, &plan->result->bar, limit, false);
	} else if (is_wanted(plan, id)) {
		needed = needed_width(plan, id);
		take_room(plan, &widths[id], MIN(needed, limit),
			  id == name || (widths[id] && limit < UNLIMITED));
	}
}

/* Lists the columns that have a width, in the order of their positions. */
static void list_columns(struct column_widths *result)
{
	enum column_id *ids = result->ids;
	size_t count = 0, at;

	for (enum column_id id = COLUMN_END + 1; id < COLUMNS; id++) {
		if (!result->widths[id])
			continue;
		for (at = count++; at && columns[ids[at - 1]].position > columns[id].position; at--)
			ids[at] = ids[at - 1];
		ids[at] = id;
	}
}

/* Sets where each column starts. Text in the last column gets the @spare width. */
static void place_columns(struct column_widths *result, int spare)
{
	int end = 0;

	for (const enum column_id *id = result->ids; *id; id++) {
		bool is_text = columns[*id].unit == UNIT_TEXT;
		bool follows_number = id > result->ids && columns[id[-1]].unit != UNIT_TEXT;

		if (is_text && !id[1])
			result->widths[*id] += MAX(spare, 0);
		result->starts[*id] = end + COLUMN_GAP + (is_text && follows_number);
		end = result->starts[*id] + result->widths[*id];
		if (*id == COLUMN_SHARE && result->bar) {
			result->bar_start = end + COLUMN_GAP;
			end = result->bar_start + result->bar;
		}
	}
}

void column_widths_plan(struct column_widths *result, struct browser *browser, size_t rows)
{
	struct plan plan = { result, browser, browser_level(browser), rows, browser->columns - 2 };

	*result = (struct column_widths){ 0 };
	widen(&plan, NAME, NAME_WIDTH_MIN);
	widen(&plan, (int)browser_sort(browser), UNLIMITED);
	for (const enum column_id *id = browser->session->options->fields; *id; id++)
		widen(&plan, (int)*id, UNLIMITED);
	for (int priority = INT8_MAX; priority >= 0; priority--) {
		for (int id = COLUMN_END + 1; id < COLUMNS; id++)
			if (priority_of(&plan, (enum column_id)id) == priority)
				widen(&plan, id, UNLIMITED);
		for (size_t i = 0; i < ARRAY_SIZE(widenings); i++)
			if (widenings[i].priority == priority)
				widen(&plan, widenings[i].column, widenings[i].width);
	}
	list_columns(result);
	place_columns(result, plan.room);
}
