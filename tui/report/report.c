// SPDX-License-Identifier: MIT
#include "tui/report/report.h"

#include <sys/param.h>

#define HOT_LINES_DEFAULT 20

/* Whether people read this report, and have reason to care which kernel lock is which. */
static bool wants_lock_names(const struct report *report)
{
	const struct options *options = report->options;

	if (options->quiet || (options->format != &output_formats[OUTPUT_TEXT] &&
			       options->format != &output_formats[OUTPUT_HTML]))
		return false;
	return options_have_view(options, VIEW_LOCK) ||
	       verdict_notes_class(&report->insights.verdict, CLASS_KERNEL);
}

static int select_and_compare(const struct report *report, struct selection *selection,
			      struct comparison *comparison, const struct query *query)
{
	return selection_build(selection, report->store, query) ?:
		       comparison_build(comparison, report->baseline, selection, query);
}

int report_build(struct report *report, struct filter *filter, uint64_t span)
{
	const struct query now = { .span = SPAN_LAST_INTERVAL,
				   .filter = filter,
				   .only_waiting = true };
	class_set asked = report->options->classes;
	struct query query = { .span = span, .classes = asked, .filter = filter };
	int err = select_and_compare(report, &report->selection, &report->comparison, &query) ?:
			  selection_build(&report->now, report->store, &now);

	report->classes = asked & report->store->machine.classes;
	for_each_class(class, asked) {
		query.classes = CLASS_BIT(class);
		if (!err && query.classes != asked)
			err = select_and_compare(report, &report->parts[class],
						 &report->part_comparisons[class], &query);
	}
	err = err ?: insights_find(&report->insights, &report->selection);
	err = err ?: trend_find(&report->trend, &report->comparison);
	if (err)
		return err;
	notes_find(&report->notes, &report->selection);
	if (wants_lock_names(report))
		notes_add_vmlinux(&report->notes, &report->selection);
	return profile_build(&report->profile, &report->selection);
}

void report_free(struct report *report)
{
	selection_free(&report->selection);
	comparison_free(&report->comparison);
	for_each_class(class, CLASS_SET_ALL) {
		selection_free(&report->parts[class]);
		comparison_free(&report->part_comparisons[class]);
	}
	selection_free(&report->now);
	profile_free(&report->profile);
	series_free(&report->series);
}

const struct selection *report_part(const struct report *report, enum wait_class class)
{
	return report->selection.classes == CLASS_BIT(class) ? &report->selection :
							       &report->parts[class];
}

const struct comparison *report_comparison(const struct report *report,
					   const struct selection *selection)
{
	for_each_class(class, CLASS_SET_ALL)
		if (selection == &report->parts[class])
			return &report->part_comparisons[class];
	return selection == &report->selection ? &report->comparison : NULL;
}

int report_total(const struct selection *selection, struct table *table)
{
	return table_build(table, selection, &(struct table_spec){ .grouping = GROUPING_NONE }) ?:
		       table_fill_histograms(table, 0, table->order.count);
}

size_t report_hot_count(const struct report *report, const profile_lines *lines)
{
	return MIN(lines->count, report->options->entries ?: HOT_LINES_DEFAULT);
}

const struct name *report_name(const struct report *report, enum name_kind kind, uint64_t id)
{
	static const struct name unknown;

	return name_table_find(&report->store->names, kind, id) ?: &unknown;
}
