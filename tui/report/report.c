// SPDX-License-Identifier: MIT
#include "tui/report/report.h"

#include <inttypes.h>
#include <sys/param.h>

#define HOT_LINES_DEFAULT 20

int report_build(struct report *report, struct filter *filter, uint64_t span)
{
	struct query query = { .span = span,
			       .classes = report->options->classes,
			       .filter = filter };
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

int report_total(const struct report *report, struct table *table)
{
	return table_build(table, &report->selection, &(struct table_spec){ .grouping = GROUPING_NONE }) ?:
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

const char *report_describe_blocked(char out[TEXT_MAX], const struct report *report,
				    const struct open_wait *wait)
{
	const struct name *task = report_name(report, NAME_TASK, wait->key.task);
	char age[FIGURE_MAX];

	snprintf(out, TEXT_MAX, "%s[%" PRIu32 "], for at least %s", task->text ?: "-", task->tid,
		 text_time(age, wait->age));
	return out;
}
