// SPDX-License-Identifier: MIT
#include "tui/report/listing.h"

#include <inttypes.h>

static int build(struct listing *listing, bool with_stacks)
{
	const struct options *options = listing->report->options;
	const struct table_spec spec = { .grouping = views[listing->view].grouping,
					 .split = options->split,
					 .sort = columns[options->sort].field,
					 .comparison = report_comparison(listing->report,
									 listing->selection) };
	struct table *table = &listing->table;
	int err = table_build(table, listing->selection, &spec);

	if (listing->rows_max && table->order.count > listing->rows_max)
		table->order.count = listing->rows_max;
	err = err ?: table_fill_histograms(table, 0, table->order.count);
	if (err || !with_stacks)
		return err;
	err = stacks_build(&listing->waiters, table, GROUPING_STACK);
	err = err ?: stacks_build(&listing->holders, table, GROUPING_HOLDER_STACK);
	return err ?: stacks_build_running(&listing->running, table);
}

int listing_print(struct listing listing, bool with_stacks, listing_printer *print)
{
	int err = build(&listing, with_stacks);

	if (!err)
		print(&listing);
	stacks_free(&listing.waiters);
	stacks_free(&listing.holders);
	stacks_free(&listing.running);
	table_free(&listing.table);
	return err;
}

int listing_print_all(const struct report *report, bool with_stacks, listing_printer *print,
		      void *context)
{
	const struct options *options = report->options;
	int err = 0;

	for (size_t i = 0; !err && i < options->view_count; i++)
		err = listing_print((struct listing){ report, &report->selection, options->views[i],
						      options->entries, .context = context },
				    with_stacks, print);
	return err;
}

void listing_add_figures(enum column_id list[COLUMNS], enum view_id view)
{
	for (enum column_id id = COLUMN_END + 1; id < COLUMNS; id++)
		if (column_is_sortable(id) && !column_compares(id) && view_has_column(view, id))
			column_add(list, id);
}

void listing_add_change(enum column_id list[COLUMNS], const struct listing *listing)
{
	if (!listing->table.comparison)
		return;
	column_add(list, COLUMN_BEFORE);
	column_add(list, COLUMN_RATE);
	column_add(list, COLUMN_CHANGE);
}

void listing_add_known(enum column_id list[COLUMNS], const struct listing *listing,
		       const enum column_id *wanted)
{
	for (; *wanted; wanted++)
		if (column_is_known(*wanted, &listing->table))
			column_add(list, *wanted);
}

void listing_add_shown(enum column_id list[COLUMNS], const struct listing *listing)
{
	static const enum column_id by_object[] = { COLUMN_TYPE, COLUMN_OBJECT, COLUMN_ADDRESS,
						    COLUMN_NAME, COLUMN_END };
	bool of_objects =
		listing->view == VIEW_LOCK && !wait_class_names_locks(listing_class(listing));

	for (const enum column_id *id = of_objects ? by_object : views[listing->view].shown; *id;
	     id++)
		/* People see a label in place of a name, so heap locks need that column too. */
		if (column_is_known(*id, &listing->table) ||
		    (*id == COLUMN_NAME && listing_class(listing) == CLASS_USER))
			column_add(list, *id);
	if (of_objects && listing->selection->total.flags & WAIT_POLLED)
		column_add(list, COLUMN_POLLED);
}

bool listing_add_holding(enum column_id list[COLUMNS], const struct listing *listing)
{
	if (!column_is_known(COLUMN_HOLDER_STATE, &listing->table))
		return false;
	for (const enum column_id *id = views[listing->view].holding; *id; id++)
		column_add(list, *id);
	return true;
}

void listing_choose_columns(struct listing *listing, const enum column_id *usual,
			    const enum column_id *identity)
{
	const struct options *options = listing->report->options;

	for (const enum column_id *id = options->fields[0] ? options->fields : usual; *id; id++)
		column_add(listing->ids, *id);
	if (listing->table.comparison && options->format->for_people)
		column_add(listing->ids, COLUMN_CHANGE);
	if (options->split)
		column_add(listing->ids, column_of_split(options->split));
	for (; *identity; identity++)
		column_add(listing->ids, *identity);
}

void listing_print_value(const struct listing *listing, enum column_id id, const struct row *row,
			 void (*print_text)(const struct report *report, const char *text))
{
	struct value value;

	column_value(id, &listing->table, row, &value);
	if (!value.known)
		return;
	if (columns[id].unit == UNIT_TEXT)
		print_text(listing->report, value.text);
	else if (columns[id].unit == UNIT_FLAG)
		fputs(value.number ? "true" : "false", listing->report->out);
	else if (columns[id].unit == UNIT_SHARE)
		fprintf(listing->report->out, "%.4f", value.share);
	else if (columns[id].unit == UNIT_RATE)
		fprintf(listing->report->out, "%.9f", value.share);
	else
		fprintf(listing->report->out, "%" PRIu64, value.number);
}

struct frame_walk listing_main_stack(const struct listing *listing, const struct row *row)
{
	const struct stacks *stacks =
		listing->view == VIEW_HOLDER ? &listing->holders : &listing->waiters;
	const struct row_stack *stack;

	return stacks_of(stacks, row, &stack) ? FRAME_WALK(stack) : (struct frame_walk){ 0 };
}

size_t listing_marks(const struct row *row, const char *marks[ROW_MARKS_MAX])
{
	size_t count = 0;

	if (row->figures.flags & WAIT_ESTIMATED)
		marks[count++] = "estimated";
	if (row->figures.flags & WAIT_AT_LEAST)
		marks[count++] = "at_least";
	if (row->figures.flags & WAIT_UNCERTAIN)
		marks[count++] = "uncertain";
	if (row->name && row->name->gone)
		marks[count++] = "gone";
	if (row->change.kind == CHANGE_NEW || row_has_vanished(row))
		marks[count++] = row_has_vanished(row) ? "vanished" : "new";
	return count;
}

const char *listing_formula_guard(const char *clean)
{
	clean += strspn(clean, " ");
	return *clean && strchr("=+-@", *clean) ? "'" : "";
}
