// SPDX-License-Identifier: MIT
#include "tui/screen/column_widths.h"

#include <sys/param.h>

#include "tui/screen/classes.h"

/* The last figure is followed by room for the arrow of a sort column. */
#define ARROW_WIDTH 1
#define NAME_WIDTH_MIN 8
#define NAME_WIDTH_SMALL 20

/* The bar that follows the share takes room as a column does. */
#define BAR COLUMNS

/* A step shows a column or widens it. Without a width, the column gets its usual one. */
struct step {
	enum column_id column; /* or BAR */
	int width;
};

/*
 * What each view spends its room on, from the most telling down: names come before counts,
 * addresses and percentiles.
 */
/* clang-format off */
static const struct step *const view_steps[VIEWS] = {
	[VIEW_CALLER] = (const struct step[]){
		{ COLUMN_WAIT_TOTAL, 0 }, { COLUMN_CALLER, 28 }, { COLUMN_WAITING, 0 },
		{ COLUMN_TYPE, 13 }, { COLUMN_WAIT_MAX, 0 }, { COLUMN_CONTENDED, 0 },
		{ COLUMN_CALLER, 40 }, { COLUMN_SHARE, 0 }, { COLUMN_AVG_WAIT, 0 }, { BAR, 8 },
		{ COLUMN_CALLER, 54 }, { COLUMN_SPIN_TOTAL, 0 }, { COLUMN_P99, 0 }, { COLUMN_P50, 0 },
		{ COLUMN_CALLER, 72 }, { BAR, 16 }, { COLUMN_CALLER, 120 }, { 0 } },
	[VIEW_TASK] = (const struct step[]){
		{ COLUMN_WAIT_TOTAL, 0 }, { COLUMN_TID, 0 }, { COLUMN_WAITING, 0 },
		{ COLUMN_WAIT_MAX, 0 }, { COLUMN_COMMAND, 24 }, { COLUMN_CONTENDED, 0 },
		{ COLUMN_PID, 0 }, { COLUMN_NS_PID, 0 }, { COLUMN_COMMAND, 32 }, { COLUMN_SHARE, 0 },
		{ COLUMN_COMM, 24 }, { COLUMN_COMMAND, 44 }, { COLUMN_AVG_WAIT, 0 }, { BAR, 8 },
		{ COLUMN_COMMAND, 60 }, { COLUMN_SPIN_TOTAL, 0 }, { COLUMN_P99, 0 }, { COLUMN_P50, 0 },
		{ 0 } },
	[VIEW_LOCK] = (const struct step[]){
		{ COLUMN_WAIT_TOTAL, 0 }, { COLUMN_NAME, 30 }, { COLUMN_WAITING, 0 },
		{ COLUMN_HOLDER, 16 }, { COLUMN_HOLDER_STATE, 13 }, { COLUMN_NAME, 40 },
		{ COLUMN_WAIT_MAX, 0 }, { COLUMN_HOLDER, 19 }, { COLUMN_CONTENDED, 0 },
		{ COLUMN_TYPE, 0 }, { COLUMN_NAME, 46 }, { COLUMN_HOLDER, 21 },
		{ COLUMN_HOLDER_STATE, 17 }, { COLUMN_SHARE, 0 }, { COLUMN_ADDRESS, 0 },
		{ COLUMN_HOLDER, 24 }, { COLUMN_NAME, 56 }, { BAR, 8 }, { COLUMN_AVG_WAIT, 0 }, { COLUMN_P99, 0 },
		{ COLUMN_NAME, 72 }, { COLUMN_SPIN_TOTAL, 0 }, { COLUMN_P50, 0 },
		{ COLUMN_HOLDER, 30 }, { BAR, 16 }, { COLUMN_NAME, 120 }, { 0 } },
	[VIEW_CGROUP] = (const struct step[]){
		{ COLUMN_WAIT_TOTAL, 0 }, { COLUMN_CGROUP, 32 }, { COLUMN_WAITING, 0 },
		{ COLUMN_WAIT_MAX, 0 }, { COLUMN_CPU_TOTAL, 0 }, { COLUMN_SPIN_SHARE, 0 },
		{ COLUMN_CONTENDED, 0 }, { COLUMN_CGROUP, 44 }, { COLUMN_SHARE, 0 },
		{ COLUMN_AVG_WAIT, 0 }, { COLUMN_CYCLES, 0 }, { BAR, 8 }, { COLUMN_CGROUP, 56 },
		{ COLUMN_SPIN_TOTAL, 0 }, { COLUMN_P99, 0 }, { COLUMN_P50, 0 }, { COLUMN_CGROUP, 72 },
		{ BAR, 16 }, { COLUMN_CGROUP, 120 }, { 0 } },
	[VIEW_HOLDER] = (const struct step[]){
		{ COLUMN_WAIT_TOTAL, 0 }, { COLUMN_TID, 0 }, { COLUMN_WAITING, 0 },
		{ COLUMN_HOLDER_STATE, 13 }, { COLUMN_COMMAND, 20 }, { COLUMN_CGROUP, 18 },
		{ COLUMN_WAIT_MAX, 0 }, { COLUMN_CONTENDED, 0 }, { COLUMN_PID, 0 },
		{ COLUMN_NS_PID, 0 }, { COLUMN_HOLDER_STATE, 17 }, { COLUMN_CGROUP, 22 },
		{ COLUMN_COMMAND, 36 }, { COLUMN_SHARE, 0 }, { COLUMN_COMM, 24 },
		{ COLUMN_CGROUP, 32 }, { COLUMN_COMMAND, 48 }, { BAR, 8 }, { COLUMN_AVG_WAIT, 0 },
		{ COLUMN_SPIN_TOTAL, 0 }, { COLUMN_P99, 0 }, { COLUMN_P50, 0 }, { 0 } },
};
/* clang-format on */

struct plan {
	struct column_widths *result;
	struct browser *browser;
	enum view_id view;
	class_set classes;
	enum column_id name;
	int room; /* the width that no column has taken yet */
};

/* Returns false if there is too little room. A text that shows already then takes what there is. */
static bool take_step(struct plan *plan, struct step step)
{
	int *width = step.column == BAR ? &plan->result->bar : &plan->result->widths[step.column];
	int wanted = step.width ?: columns[step.column].width;
	int cost = wanted - *width + !*width;

	if (wanted <= *width)
		return true;
	if (cost > plan->room) {
		if (*width && step.column != BAR) {
			*width += plan->room;
			plan->room = 0;
		}
		return false;
	}
	plan->room -= cost;
	*width = wanted;
	return true;
}

static bool is_wanted(const struct plan *plan, enum column_id id)
{
	const struct options *options = plan->browser->session->options;

	if (id == BAR)
		return plan->result->widths[COLUMN_SHARE];
	if (!classes_have_column(plan->classes, id))
		return false;
	if (!column_is_figure(id))
		return true;
	/* Beside a baseline, the waiting a second stands in for the total. */
	if (id == COLUMN_WAIT_TOTAL && plan->browser->session->baseline)
		return false;
	return !options->fields[0] && (id != COLUMN_CYCLES || plan->browser->counts_cycles);
}

/* The name, and the columns that the user has asked for in one way or another. */
static void take_requested(struct plan *plan)
{
	const struct options *options = plan->browser->session->options;
	bool compares = plan->browser->session->baseline && !options->fields[0];

	take_step(plan, (struct step){ plan->name, MAX(MIN(NAME_WIDTH_MIN, plan->room - 1), 1) });
	take_step(plan, (struct step){ browser_sort(plan->browser), 0 });
	for (const enum column_id *id = options->fields; *id; id++)
		if (view_has_column(plan->view, *id))
			take_step(plan, (struct step){ *id, 0 });
	if (options->split)
		take_step(plan, (struct step){ column_of_split(options->split), 0 });
	take_step(plan, (struct step){ plan->name, NAME_WIDTH_SMALL });
	if (compares) {
		take_step(plan, (struct step){ COLUMN_CHANGE, 0 });
		take_step(plan, (struct step){ COLUMN_BEFORE, 0 });
		take_step(plan, (struct step){ COLUMN_RATE, 0 });
	}
}

static int position_of(const struct plan *plan, enum column_id id)
{
	return id == plan->name ? 0 : columns[id].position;
}

/* Lists the columns that have a width, in the order of their positions. */
static void list_columns(struct plan *plan)
{
	enum column_id *ids = plan->result->ids;
	size_t count = 0, at;

	for (enum column_id id = COLUMN_END + 1; id < COLUMNS; id++) {
		if (!plan->result->widths[id])
			continue;
		for (at = count++; at && position_of(plan, ids[at - 1]) > position_of(plan, id);
		     at--)
			ids[at] = ids[at - 1];
		ids[at] = id;
	}
}

static void place_columns(struct column_widths *result)
{
	int end = 0;

	for (const enum column_id *id = result->ids; *id; id++) {
		bool follows_number = id > result->ids && columns[id[-1]].unit != UNIT_TEXT;

		result->starts[*id] = end + 1 + (columns[*id].unit == UNIT_TEXT && follows_number);
		end = result->starts[*id] + result->widths[*id];
		if (*id == COLUMN_SHARE && result->bar) {
			result->bar_start = end + 1;
			end = result->bar_start + result->bar;
		}
	}
}

void column_widths_plan(struct column_widths *result, struct browser *browser)
{
	const struct level *level = browser_level(browser);
	struct plan plan = { .result = result,
			     .browser = browser,
			     .view = level->view,
			     .classes = level->classes,
			     .name = views[level->view].name_column,
			     .room = MAX(MIN(browser->columns, LINE_COLUMNS_MAX) - ARROW_WIDTH,
					 0) };
	const struct step *step = view_steps[level->view];

	*result = (struct column_widths){ 0 };
	take_requested(&plan);
	while (step->column && (!is_wanted(&plan, step->column) || take_step(&plan, *step)))
		step++;
	/* A command line can use any width. Other spare room goes to the name, within reason. */
	if (result->widths[COLUMN_COMMAND])
		result->widths[COLUMN_COMMAND] += plan.room;
	else if (step->column)
		result->widths[plan.name] += plan.room;
	list_columns(&plan);
	place_columns(result);
}
