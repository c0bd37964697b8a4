// SPDX-License-Identifier: MIT
#include "tui/report/report.h"

#include <inttypes.h>
#include <sys/param.h>

#define HOT_LINES_DEFAULT 20
#define BLOCKED_AGE_MIN SECOND

int report_build(struct report *report, struct filter *filter, uint64_t span)
{
	const struct query now = { .span = SPAN_LAST_INTERVAL,
				   .filter = filter,
				   .only_waiting = true };
	class_set asked = report->options->classes;
	struct query query = { .span = span, .classes = asked, .filter = filter };
	int err = selection_build(&report->selection, report->store, &query) ?:
			  selection_build(&report->now, report->store, &now);

	report->classes = asked & report->store->machine.classes;
	for_each_class(class, asked) {
		query.classes = CLASS_BIT(class);
		if (!err && query.classes != asked)
			err = selection_build(&report->parts[class], report->store, &query);
	}
	if (err)
		return err;
	notes_find(&report->notes, &report->selection);
	return insights_find(&report->insights, &report->selection) ?:
		       profile_build(&report->profile, &report->selection);
}

void report_free(struct report *report)
{
	selection_free(&report->selection);
	for_each_class(class, CLASS_SET_ALL)
		selection_free(&report->parts[class]);
	selection_free(&report->now);
	profile_free(&report->profile);
	series_free(&report->series);
}

const struct selection *report_part(const struct report *report, enum wait_class class)
{
	return report->selection.classes == CLASS_BIT(class) ? &report->selection :
							       &report->parts[class];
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

static bool is_blocked(const struct open_wait *wait)
{
	return wait->key.flags & WAIT_LOCK_UNKNOWN ||
	       (wait_key_class(&wait->key) == CLASS_BLOCKED && wait->age >= BLOCKED_AGE_MIN);
}

const struct open_wait *report_next_blocked(const struct report *report,
					    const struct open_wait *after)
{
	const struct interval *last = report->now.last;

	for (size_t at = after ? (size_t)(after - last->open.items) + 1 : 0; at < last->open.count;
	     at++)
		if (is_blocked(&last->open.items[at]) &&
		    report->now.item_of_open.items[at] != IDMAP_NONE)
			return &last->open.items[at];
	return NULL;
}

const char *report_describe_blocked(char out[TEXT_MAX], const struct report *report,
				    const struct open_wait *wait)
{
	const struct name *task = report_name(report, NAME_TASK, wait->key.task);
	const char *object = report_name(report, NAME_LOCK, wait->key.lock)->object;
	bool unknown = wait->key.flags & WAIT_LOCK_UNKNOWN;
	char age[FIGURE_MAX];

	snprintf(out, TEXT_MAX, "%s[%" PRIu32 "], for %s%s: %s%s%s", task->text ?: "-", task->tid,
		 unknown || wait->key.flags & WAIT_AT_LEAST ? "at least " : "",
		 text_time(age, wait->age),
		 unknown ? "cause unknown, and outside the totals" :
			   wait_types[wait->key.type].name,
		 object ? "  " : "", object ?: "");
	return out;
}
