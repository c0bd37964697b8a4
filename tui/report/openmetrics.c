// SPDX-License-Identifier: MIT
/*
 * Counters for Prometheus. A counter's family is named with its "_total", which is what
 * node_exporter's textfile collector needs.
 */
#include <inttypes.h>

#include "model/data/frame.h"
#include "model/symbols/frames.h"
#include "tui/format/title.h"
#include "tui/report/writers.h"

#define SERIES_DEFAULT 50
#define SERIES_MAX 1000
#define LABEL_MAX 512
#define ADDRESS_DIGITS 16

/* Ids, addresses and offsets are no labels, since they would create new series without end. */
static const struct {
	const char *name;
	enum column_id column;
} view_labels[VIEWS][2] = {
	[VIEW_CALLER] = { { "caller", COLUMN_CALLER }, { "type", COLUMN_TYPE } },
	[VIEW_TASK] = { { "comm", COLUMN_COMM } },
	[VIEW_LOCK] = { { "lock", COLUMN_NAME }, { "type", COLUMN_TYPE } },
	[VIEW_CGROUP] = { { "cgroup", COLUMN_CGROUP } },
	[VIEW_HOLDER] = { { "comm", COLUMN_COMM } },
};

static const struct {
	const char *name, *kernel_help, *help;
} counters[COUNTERS] = {
	[COUNTER_ENDED] = { "waits", "Waits for kernel locks that have ended",
			    "Waits that have ended" },
	[COUNTER_TIME] = { "wait_seconds", "Time spent waiting for kernel locks",
			   "Time spent waiting" },
	[COUNTER_SPIN] = { "spin_seconds", NULL, "The part of the waiting time that burnt a CPU" },
};

/* With --class, each class is a group with its own series. Otherwise there is one group. */
struct group {
	const struct selection *selection;
	char label[32]; /* as in class="file", or empty */
};

struct groups {
	struct group items[WAIT_CLASSES];
	size_t count;
};

static char *add_label(char *end, const char *name, const char *value)
{
	char clean[LABEL_MAX];

	text_clean_utf8(clean, sizeof(clean), value);
	end = stpcpy(stpcpy(end, name), "=\"");
	for (const char *at = clean; *at; at++) {
		if (*at == '"' || *at == '\\')
			*end++ = '\\';
		*end++ = *at;
	}
	return stpcpy(end, "\"");
}

static struct groups groups_of(const struct report *report)
{
	struct groups groups = { .count = 0 };

	if (!report->options->classes_given && report->classes)
		groups.items[groups.count++].selection = &report->selection;
	for_each_class(class, report->options->classes_given ? report->classes : 0) {
		groups.items[groups.count].selection = report_part(report, class);
		add_label(groups.items[groups.count++].label, "class", wait_classes[class].name);
	}
	return groups;
}

/* Writes the labels that all series of @group start with, and returns where the next one goes. */
static char *start_labels(char *out, const struct group *group)
{
	return stpcpy(stpcpy(out, group->label), *group->label ? "," : "");
}

static const char *help_of(const struct report *report, enum counter id)
{
	bool of_kernel = report->options->classes == CLASS_BIT(CLASS_KERNEL);

	return of_kernel && counters[id].kernel_help ? counters[id].kernel_help : counters[id].help;
}

/* Removes the offset, and hides a bare address, since anyone may read the file. */
static void drop_location(char caller[TEXT_MAX], enum wait_class class)
{
	text_drop_offset(caller, class == CLASS_USER);
	if (frame_split(caller).bare && (class == CLASS_USER || strlen(caller) == ADDRESS_DIGITS))
		snprintf(caller, TEXT_MAX, FRAMES_NO_SYMBOLS);
}

/* Returns the labels of @row, or those of the "(other)" series if @row is NULL. */
static const char *labels_of(char out[TEXT_MAX], const struct group *group, enum view_id view,
			     const struct table *table, const struct row *row)
{
	char *end = start_labels(out, group);

	for (size_t i = 0; i < 2 && view_labels[view][i].name; i++) {
		struct value value = { .known = false };

		/* Files and byte ranges are no labels either, so such a lock goes by its type. */
		if (row)
			column_value(title_leads_with_type(row) ? COLUMN_TYPE :
								  view_labels[view][i].column,
				     table, row, &value);
		if (value.known && view_labels[view][i].column == COLUMN_CALLER)
			drop_location(value.text, wait_key_class(row->key));
		end = add_label(stpcpy(end, i ? "," : ""), view_labels[view][i].name,
				value.known ? value.text :
					      row_kind_label(row ? ROW_UNKNOWN : ROW_OTHER));
	}
	return out;
}

static int count_view(const struct report *report, const struct group *group, enum view_id view,
		      struct series_list *list)
{
	uint64_t limit = report->options->entries ?: SERIES_DEFAULT;
	char labels[TEXT_MAX], other[TEXT_MAX];
	struct table table = { 0 };
	int err = table_build(
		&table, group->selection,
		&(struct table_spec){ .grouping = views[view].grouping, .sort = FIELD_WAIT_TOTAL });

	labels_of(other, group, view, NULL, NULL);
	for (size_t at = 0; !err && at < table.order.count; at++) {
		const struct row *row = table_row(&table, at);

		if ((row->kind == ROW_OTHER && !row_is_partial(row)) ||
		    !strcmp(labels_of(labels, group, view, &table, row), other))
			counts_add(&list->other, &row->figures);
		else
			err = series_add(list, labels, &row->figures);
	}
	series_commit(list, limit < SERIES_MAX ? limit : SERIES_MAX);
	table_free(&table);
	return err;
}

static void count_machine(struct report *report)
{
	const struct selection *selection = &report->selection;
	struct series_set *set = &report->series;

	array_for_each(item, &selection->items)
		counts_add(&set->types[item->key->type], &item->figures);
	losses_merge(&set->lost, &selection->lost);
	set->duration += selection->duration;
	for (const struct interval *interval = selection->first; interval <= selection->last;
	     interval++)
		set->own_cpu += interval->own_cpu;
}

/* The name of a metric gives its type and its unit, as the conventions of Prometheus have it. */
static void print_family(FILE *out, const char *name, const char *help)
{
	const char *type = strstr(name, "_total") ? "counter" : "gauge";

	fprintf(out, "# HELP locktop_%s %s.\n# TYPE locktop_%s %s\n", name, help, name, type);
}

static void print_value(FILE *out, const char *name, const char *labels, uint64_t value)
{
	fprintf(out, *labels ? "locktop_%s{%s} " : "locktop_%s%s ", name, labels);
	if (strstr(name, "_seconds"))
		fprintf(out, "%" PRIu64 ".%09" PRIu64 "\n", value / SECOND, value % SECOND);
	else
		fprintf(out, "%" PRIu64 "\n", value);
}

static void print_unlabelled(FILE *out, const char *name, const char *help, uint64_t value)
{
	print_family(out, name, help);
	print_value(out, name, "", value);
}

static void print_types(const struct report *report, const struct group *group, enum counter id,
			const char *name)
{
	type_set types = wait_types_of(group->selection->classes & report->classes);
	char labels[128];

	for (enum wait_type type = 0; type < WAIT_TYPES; type++) {
		add_label(start_labels(labels, group), "type", wait_types[type].name);
		if (type_set_has(types, type))
			print_value(report->out, name, labels,
				    report->series.types[type].values[id]);
	}
}

static void print_machine(const struct report *report, const struct groups *groups)
{
	const struct series_set *set = &report->series;
	FILE *out = report->out;
	char name[64];

	for (enum counter id = 0; id < COUNTERS; id++) {
		snprintf(name, sizeof(name), "%s_total", counters[id].name);
		print_family(out, name, help_of(report, id));
		array_for_each(group, groups)
			print_types(report, group, id, name);
	}
	print_family(out, "waiting", "Waits that are open now");
	array_for_each(group, groups)
		print_value(out, "waiting", group->label, group->selection->total.waiting);
	print_family(out, "oldest_wait_seconds", "The age of the oldest open wait");
	array_for_each(group, groups)
		print_value(out, "oldest_wait_seconds", group->label,
			    group->selection->total.oldest);
	print_unlabelled(out, "lost_waits_total", "Waits that were missed", set->lost.waits);
	print_unlabelled(out, "folded_waits_total", "Waits that lost some detail for lack of room",
			 set->lost.detail);
	if (report->options->max_overhead > 0 || set->lost.untimed)
		print_unlabelled(out, "untimed_spins_total",
				 "Spins that were not timed, and are estimated from the others",
				 set->lost.untimed);
	print_unlabelled(out, "traced_seconds_total", "Time for which locks have been traced",
			 set->duration);
	print_unlabelled(out, "own_cpu_seconds_total",
			 "CPU time that locktop's processes have used", set->own_cpu);
}

static void print_view(const struct report *report, const struct groups *groups, enum view_id view)
{
	char name[64], help[128], other[TEXT_MAX];

	for (enum counter id = 0; id < COUNTERS; id++) {
		int length = snprintf(help, sizeof(help), "%s, by %s", help_of(report, id),
				      views[view].name);

		if (view == VIEW_CALLER && !report->options->all_stacks)
			sprintf(help + length, " (estimated for frequent %s)",
				report_estimated_noun(report));
		snprintf(name, sizeof(name), "%s_%s_total", views[view].name, counters[id].name);
		print_family(report->out, name, help);
		for (size_t i = 0; i < groups->count; i++) {
			const struct series_list *list = &report->series.views[view][i];

			print_value(report->out, name,
				    labels_of(other, &groups->items[i], view, NULL, NULL),
				    list->other.values[id]);
			array_for_each(series, &list->kept)
				print_value(report->out, name, series->labels,
					    series->total.values[id]);
		}
	}
}

int write_openmetrics(struct report *report)
{
	const struct groups groups = groups_of(report);
	int err = 0;

	count_machine(report);
	print_machine(report, &groups);
	for (size_t at = 0; !err && at < report->options->view_count; at++) {
		enum view_id view = report->options->views[at];

		for (size_t i = 0; !err && i < groups.count; i++)
			err = count_view(report, &groups.items[i], view,
					 &report->series.views[view][i]);
		print_view(report, &groups, view);
	}
	fputs("# EOF\n", report->out);
	return err;
}
