// SPDX-License-Identifier: MIT
#include "tui/screen/column_widths.h"

#include "tui/format/text.h"
#include "tui/screen/cells.h"
#include "tui/screen/view_cache.h"

#define TIME_WIDTH 9
#define WHOLE LINE_COLUMNS_MAX
/* These stand for a column in the lists below. */
#define NAME COLUMNS
#define BAR (COLUMNS + 1)
#define PLACE (COLUMNS + 2)
#define LOCK_AND_OBJECT (COLUMNS + 3)

static const int left_to_right[] = {
	COLUMN_CONTENDED, COLUMN_WAIT_TOTAL, COLUMN_SHARE,	 COLUMN_WAIT_MAX, COLUMN_WAIT_MIN,
	COLUMN_AVG_WAIT,  COLUMN_SPIN_TOTAL, COLUMN_SLEEP_TOTAL, COLUMN_WAITING,  COLUMN_P50,
	COLUMN_P99,	  COLUMN_CPU_TOTAL,  COLUMN_SPIN_SHARE,	 COLUMN_CYCLES,	  PLACE,
	COLUMN_TYPE,	  COLUMN_TID,	     COLUMN_PID,	 COLUMN_ADDRESS,  NAME,
	COLUMN_CGROUP,
};

/* In this order, each column gets what it needs up to a width, if that much is left. */
static const struct claim {
	int column, up_to;
} claims[] = {
	{ COLUMN_WAIT_TOTAL, WHOLE },
	{ NAME, 20 },
	{ PLACE, WHOLE },
	{ COLUMN_CONTENDED, WHOLE },
	{ COLUMN_TID, WHOLE },
	{ COLUMN_WAIT_MAX, WHOLE },
	{ COLUMN_WAITING, WHOLE },
	{ NAME, 22 },
	{ COLUMN_TYPE, WHOLE },
	{ COLUMN_CGROUP, 16 },
	{ LOCK_AND_OBJECT, 34 },
	{ COLUMN_CPU_TOTAL, WHOLE },
	{ COLUMN_SPIN_SHARE, WHOLE },
	{ COLUMN_AVG_WAIT, WHOLE },
	{ NAME, 34 },
	{ COLUMN_SHARE, WHOLE },
	{ NAME, 48 },
	{ COLUMN_CGROUP, 32 },
	{ COLUMN_ADDRESS, WHOLE },
	{ COLUMN_PID, WHOLE },
	{ BAR, 8 },
	{ COLUMN_CYCLES, WHOLE },
	{ NAME, 72 },
	{ COLUMN_SPIN_TOTAL, WHOLE },
	{ COLUMN_P99, WHOLE },
	{ COLUMN_P50, WHOLE },
	{ COLUMN_CGROUP, WHOLE },
	{ NAME, WHOLE },
	{ BAR, 16 },
};

struct plan {
	struct grid *grid;
	struct browser *browser;
	struct level *level;
	size_t count;
	int room;
};

static enum column_id resolve(const struct plan *plan, int column)
{
	if (column == LOCK_AND_OBJECT)
		return COLUMN_NAME;
	if (column == NAME)
		return cells_name_column(plan->level->view);
	return column == PLACE ? column_of_split(plan->browser->session->options->split) :
				 (enum column_id)column;
}

static bool belongs(const struct plan *plan, enum column_id id)
{
	const struct options *options = plan->browser->session->options;

	if (!id || !column_is_figure(id))
		return id && (id == column_of_split(options->split) ||
			      view_is_identified_by(plan->level->view, id));
	if (column_is_among(id, options->fields) || id == view_cache_sort(plan->browser))
		return view_has_figure(plan->level->view, id);
	return !options->fields[0] && view_has_figure(plan->level->view, id) &&
	       (id != COLUMN_CYCLES || column_is_known(id, &plan->browser->table));
}

static int needed_width(const struct plan *plan, enum column_id id)
{
	int *width = &plan->level->widths[id], least = text_width(columns[id].heading);

	if (columns[id].unit == UNIT_TIME && least < TIME_WIDTH)
		least = TIME_WIDTH;
	/* It follows the usual sort column, whose arrow takes up the gap. */
	least += id == COLUMN_SHARE;
	*width = *width > least ? *width : least;
	for (size_t at = plan->level->top; at < plan->level->top + plan->count; at++) {
		struct line cell;

		line_start(&cell, WHOLE);
		cells_draw(&cell, id, plan->browser, plan->level->view,
			   table_row(&plan->browser->table, at), WHOLE);
		*width = cell.width > *width ? cell.width : *width;
	}
	return *width;
}

static void grant(struct plan *plan, int *width, int wanted, bool partly)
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

static void claim(struct plan *plan, int column, int up_to)
{
	enum column_id id = column == BAR ? COLUMN_END : resolve(plan, column);
	int *widths = plan->grid->widths, wanted;

	if (column == BAR && widths[COLUMN_SHARE])
		grant(plan, &plan->grid->bar, up_to, false);
	if (!belongs(plan, id))
		return;
	wanted = needed_width(plan, id);
	/* A figure shows whole or not at all. Text is set off from figures by another blank. */
	grant(plan, &widths[id], wanted < up_to ? wanted : up_to,
	      column == NAME || (widths[id] && up_to < WHOLE));
}

void column_widths_plan(struct grid *grid, struct browser *browser, size_t count)
{
	struct plan plan = { grid, browser, browser_level(browser), count, browser->columns - 2 };
	enum column_id *next = grid->ids;

	*grid = (struct grid){ 0 };
	claim(&plan, NAME, 8);
	claim(&plan, (int)view_cache_sort(browser), WHOLE);
	for (const enum column_id *id = browser->session->options->fields; *id; id++)
		claim(&plan, (int)*id, WHOLE);
	for (size_t i = 0; i < ARRAY_SIZE(claims); i++)
		claim(&plan, claims[i].column, claims[i].up_to);

	for (size_t i = 0; i < ARRAY_SIZE(left_to_right); i++) {
		enum column_id id = resolve(&plan, left_to_right[i]);

		if (grid->widths[id] && (next == grid->ids || next[-1] != id))
			*next++ = id;
	}
	if (next > grid->ids && columns[next[-1]].unit == UNIT_TEXT && plan.room > 0)
		grid->widths[next[-1]] += plan.room;
}
