// SPDX-License-Identifier: MIT
/*
 * Chooses the rows and columns of a table on the HTML page. A table is cut to keep the page small
 * enough to send, but the reader can sort it, so it also keeps the leaders of every other column.
 */
#include "tui/report/html_table.h"

#include <errno.h>
#include <math.h>

#define ROWS_DEFAULT 100
#define LEADERS 10

/* Threads of one name make one row, so that a pool of them cannot push all other tasks out. */
static enum grouping grouping_of_view(enum view_id view)
{
	return view == VIEW_TASK   ? GROUPING_COMM :
	       view == VIEW_HOLDER ? GROUPING_HOLDER_COMM :
				     views[view].grouping;
}

bool html_table_number(const struct html_table *table, enum column_id id, const struct row *row,
		       double *number)
{
	struct value value;

	column_value(id, &table->table, row, &value);
	if (!value.known || columns[id].unit == UNIT_TEXT)
		return false;
	/* A fall matters as much as a rise, so a change sorts by its size. */
	*number = columns[id].unit == UNIT_SHARE || columns[id].unit == UNIT_RATE ?
			  fabs(value.share) :
			  (double)value.number;
	return true;
}

bool html_table_has_link(const struct html_table *table, size_t index, const struct row *row)
{
	const struct html_link *link = &table->page->links[index];

	return link->exists && link->class == table->class && link->view == table->view &&
	       row == &table->table.rows.items[table->table.row_of_item.items[link->item]];
}

static void add_known(struct html_table *table, const enum column_id *wanted)
{
	for (; *wanted; wanted++)
		if (column_is_known(*wanted, &table->table))
			column_add(table->ids, *wanted);
}

static void add_usual_figures(struct html_table *table)
{
	static const enum column_id usual[] = { COLUMN_WAIT_TOTAL, COLUMN_SHARE,
						COLUMN_CONTENDED,  COLUMN_WAIT_MAX,
						COLUMN_AVG_WAIT,   COLUMN_P99,
						COLUMN_END };
	static const enum column_id beside_change[] = { COLUMN_WAIT_TOTAL, COLUMN_CONTENDED,
							COLUMN_WAIT_MAX, COLUMN_P99, COLUMN_END };
	const struct figures *total = &table->table.selection->total;
	bool compared = column_is_among(COLUMN_CHANGE, table->ids);

	add_known(table, compared ? beside_change : usual);
	if (total->tally.spin && !compared)
		column_add(table->ids, COLUMN_SPIN_TOTAL);
	if (total->waiting)
		column_add(table->ids, COLUMN_WAITING);
	add_known(table, views[table->view].own_figures);
}

/* -F chooses only the figures. The name's cell has all that identifies a row. */
static void choose_columns(struct html_table *table)
{
	static const enum column_id change[] = { COLUMN_CHANGE, COLUMN_BEFORE, COLUMN_RATE,
						 COLUMN_END };
	const struct options *options = table->page->report->options;

	if (options->split)
		column_add(table->ids, column_of_split(options->split));
	add_known(table, change);
	if (!options->fields[0])
		add_usual_figures(table);
	for (const enum column_id *id = options->fields; *id; id++)
		if (column_is_figure(*id) && column_is_known(*id, &table->table))
			column_add(table->ids, *id);
	if (column_is_known(options->sort, &table->table))
		column_add(table->ids, options->sort);
}

/* Marks in @kept, by position, the rows that have the largest values in a column. */
static void keep_leaders(const struct html_table *table, enum column_id id, bool *kept)
{
	struct {
		double number;
		size_t position;
	} leaders[LEADERS + 1];
	size_t count = 0;

	for (size_t position = 0; position < table->table.order.count; position++) {
		size_t at = count;
		double number;

		if (!html_table_number(table, id, table_row(&table->table, position), &number) ||
		    number == 0)
			continue;
		for (; at && leaders[at - 1].number < number; at--)
			leaders[at] = leaders[at - 1];
		leaders[at] = (typeof(*leaders)){ number, position };
		count += count < LEADERS;
	}
	for (size_t at = 0; at < count; at++)
		kept[leaders[at].position] = true;
}

static bool is_linked(const struct html_table *table, const struct row *row)
{
	for (size_t i = 0; i < table->page->report->insights.count; i++)
		if (html_table_has_link(table, i, row))
			return true;
	return false;
}

static void leave_out(struct html_table *table, const struct row *row, size_t position)
{
	struct html_rest *rest = &table->rest;
	double number, largest;

	if (!rest->count++)
		rest->position = position;
	rest->time += row->figures.tally.time;
	for (const enum column_id *id = table->ids; *id; id++)
		if (column_is_figure(*id) && html_table_number(table, *id, row, &number) &&
		    (!rest->largest[*id] ||
		     (html_table_number(table, *id, rest->largest[*id], &largest) &&
		      number > largest)))
			rest->largest[*id] = row;
}

static int cut(struct html_table *table)
{
	unsigned int asked = table->page->report->options->entries;
	row_indexes *order = &table->table.order;
	bool *kept = calloc(order->count + 1, sizeof(*kept));
	size_t count = 0;

	if (!kept)
		return -ENOMEM;
	for (const enum column_id *id = table->ids; !asked && *id; id++)
		if (column_is_figure(*id))
			keep_leaders(table, *id, kept);
	for (size_t at = 0; at < order->count; at++) {
		const struct row *row = table_row(&table->table, at);

		if (at < (asked ?: ROWS_DEFAULT) || kept[at] || is_linked(table, row))
			order->items[count++] = order->items[at];
		else
			leave_out(table, row, count);
	}
	order->count = count;
	free(kept);
	return 0;
}

static int add_details(struct html_table *table)
{
	struct table *rows = &table->table;
	enum grouping waiters = table->view == VIEW_TASK ? GROUPING_TASK : GROUPING_COMM;
	enum grouping holders = table->view == VIEW_HOLDER ? GROUPING_HOLDER : GROUPING_HOLDER_COMM;
	int err = stacks_build(&table->waiter_stacks, rows, GROUPING_STACK);

	err = err ?: stacks_build(&table->holder_stacks, rows, GROUPING_HOLDER_STACK);
	err = err ?: stacks_build_running(&table->running_stacks, rows);
	err = err ?: contributors_build(&table->waiters, rows, waiters);
	err = err ?: contributors_build(&table->holders, rows, holders);
	if (!err && table->view != VIEW_LOCK)
		err = contributors_build(&table->locks, rows, GROUPING_LOCK);
	return err;
}

int html_table_build(struct html_table *table)
{
	const struct report *report = table->page->report;
	const struct selection *part = report_part(report, table->class);
	const struct table_spec spec = { .grouping = grouping_of_view(table->view),
					 .split = report->options->split,
					 .sort = columns[report->options->sort].field,
					 .comparison = report_comparison(report, part) };
	int err = table_build(&table->table, part, &spec);

	err = err ?: table_fill_histograms(&table->table, 0, table->table.order.count);
	if (err)
		return err;
	choose_columns(table);
	return cut(table) ?: add_details(table);
}

void html_table_free(struct html_table *table)
{
	stacks_free(&table->waiter_stacks);
	stacks_free(&table->holder_stacks);
	stacks_free(&table->running_stacks);
	contributors_free(&table->waiters);
	contributors_free(&table->holders);
	contributors_free(&table->locks);
	table_free(&table->table);
}
