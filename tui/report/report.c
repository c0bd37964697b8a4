// SPDX-License-Identifier: MIT
#include "tui/report/report.h"

int report_build(struct report *report, struct filter *filter, uint64_t span)
{
	struct query query = { .span = span, .filter = filter };
	int err = selection_build(&report->selection, report->store, &query);

	query.only_waiting = true;
	query.span = SPAN_LAST_INTERVAL;
	err = err ?: selection_build(&report->now, report->store, &query);
	if (err)
		return err;
	notes_find(&report->notes, &report->selection);
	return insights_find(&report->insights, &report->selection) ?:
		       profile_build(&report->profile, &report->selection);
}

void report_free(struct report *report)
{
	selection_free(&report->selection);
	selection_free(&report->now);
	profile_free(&report->profile);
	series_free(&report->series);
}

int report_table(const struct report *report, enum view_id view, struct table *table)
{
	const struct options *options = report->options;
	const struct layout layout = { .grouping = views[view].grouping,
				       .split = options->split,
				       .sort = columns[options->sort].field };
	int err = table_build(table, &report->selection, &layout);

	if (options->entries && table->order.count > options->entries)
		table->order.count = options->entries;
	return err ?: table_measure(table, 0, table->order.count);
}

int report_whole(const struct report *report, struct table *table)
{
	return table_build(table, &report->selection, &(struct layout){ .grouping = GROUPING_NONE }) ?:
		       table_measure(table, 0, table->order.count);
}

static void append(enum column_id *list, enum column_id id)
{
	while (*list && *list != id)
		list++;
	if (!*list) {
		list[0] = id;
		list[1] = COLUMN_END;
	}
}

void report_add_measures(enum view_id view, enum column_id list[REPORT_COLUMNS_MAX])
{
	for (enum column_id id = COLUMN_END + 1; id < COLUMNS; id++)
		if (column_is_sortable(id) && view_has_figure(view, id))
			append(list, id);
}

void report_add_known(const struct table *table, const enum column_id *wanted,
		      enum column_id list[REPORT_COLUMNS_MAX])
{
	for (; *wanted; wanted++)
		if (column_is_known(*wanted, table))
			append(list, *wanted);
}

void report_columns(const struct report *report, const enum column_id *usual,
		    const enum column_id *identity, enum column_id list[REPORT_COLUMNS_MAX])
{
	const struct options *options = report->options;

	list[0] = COLUMN_END;
	for (const enum column_id *id = options->fields[0] ? options->fields : usual; *id; id++)
		append(list, *id);
	if (options->split)
		append(list, column_of_split(options->split));
	for (; *identity; identity++)
		append(list, *identity);
}

size_t report_marks(const struct row *row, const char *marks[REPORT_MARKS_MAX])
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
	return count;
}

const char *report_formula_guard(const char *clean)
{
	clean += strspn(clean, " ");
	return *clean && strchr("=+-@", *clean) ? "'" : "";
}

const struct name *report_name(const struct report *report, enum name_kind kind, uint64_t id)
{
	static const struct name unknown;

	return name_table_find(&report->store->names, kind, id) ?: &unknown;
}

const struct open_wait *report_next_blocked(const struct report *report,
					    const struct open_wait *after)
{
	const struct interval *last = report->now.last;

	for (size_t at = after ? (size_t)(after - last->open.items) + 1 : 0; at < last->open.count;
	     at++)
		if (last->open.items[at].key.flags & WAIT_LOCK_UNKNOWN &&
		    report->now.item_of_open.items[at] != IDMAP_NONE)
			return &last->open.items[at];
	return NULL;
}
