// SPDX-License-Identifier: MIT
/*
 * Counters for Prometheus. A counter's family is named with its "_total", which is what
 * node_exporter's textfile collector needs.
 */
#include <inttypes.h>

#include "model/symbols/frames.h"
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
	const char *name, *help;
} counters[COUNTERS] = {
	[COUNTER_ENDED] = { "waits", "Waits for kernel locks that have ended" },
	[COUNTER_TIME] = { "wait_seconds", "Time spent waiting for kernel locks" },
	[COUNTER_SPIN] = { "spin_seconds", "The part of the waiting time that burnt a CPU" },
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

/* Removes the offset, and hides a bare kernel address, since anyone may read the file. */
static void drop_location(char caller[TEXT_MAX])
{
	text_drop_offset(caller);
	if (strspn(caller, "0123456789abcdef") == ADDRESS_DIGITS && !caller[ADDRESS_DIGITS])
		snprintf(caller, TEXT_MAX, FRAMES_NO_SYMBOLS);
}

/* Returns the labels of @row, or those of the "(other)" series if @row is NULL. */
static const char *labels_of(char out[TEXT_MAX], enum view_id view, const struct table *table,
			     const struct row *row)
{
	char *end = out;

	*end = '\0';
	for (size_t i = 0; i < 2 && view_labels[view][i].name; i++) {
		struct value value = { .known = false };

		if (row)
			column_value(view_labels[view][i].column, table, row, &value);
		if (value.known && view_labels[view][i].column == COLUMN_CALLER)
			drop_location(value.text);
		end = add_label(stpcpy(end, i ? "," : ""), view_labels[view][i].name,
				value.known ? value.text :
					      row_kind_label(row ? ROW_UNKNOWN : ROW_OTHER));
	}
	return out;
}

static int count_view(struct report *report, enum view_id view)
{
	uint64_t limit = report->options->entries ?: SERIES_DEFAULT;
	struct series_list *list = &report->series.views[view];
	char labels[TEXT_MAX], other[TEXT_MAX];
	struct table table = { 0 };
	int err = table_build(
		&table, &report->selection,
		&(struct table_spec){ .grouping = views[view].grouping, .sort = FIELD_WAIT_TOTAL });

	labels_of(other, view, NULL, NULL);
	for (size_t at = 0; !err && at < table.order.count; at++) {
		const struct row *row = table_row(&table, at);

		if ((row->kind == ROW_OTHER && !row_is_partial(row)) ||
		    !strcmp(labels_of(labels, view, &table, row), other))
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

static void print_machine(const struct report *report)
{
	const struct series_set *set = &report->series;
	char name[64], labels[64];
	FILE *out = report->out;

	for (enum counter id = 0; id < COUNTERS; id++) {
		snprintf(name, sizeof(name), "%s_total", counters[id].name);
		print_family(out, name, counters[id].help);
		for (enum wait_type type = 0; type < WAIT_TYPES; type++) {
			add_label(labels, "type", wait_types[type].name);
			print_value(out, name, labels, set->types[type].values[id]);
		}
	}
	print_unlabelled(out, "waiting", "Waits that are open now",
			 report->selection.totals[CLASS_KERNEL].waiting);
	print_unlabelled(out, "oldest_wait_seconds", "The age of the oldest open wait",
			 report->selection.totals[CLASS_KERNEL].oldest);
	print_unlabelled(out, "lost_waits_total", "Waits that were missed", set->lost.waits);
	print_unlabelled(out, "folded_waits_total", "Waits that lost some detail for lack of room",
			 set->lost.detail);
	print_unlabelled(out, "traced_seconds_total", "Time for which locks have been traced",
			 set->duration);
	print_unlabelled(out, "own_cpu_seconds_total",
			 "CPU time that locktop's processes have used", set->own_cpu);
}

static void print_view(const struct report *report, enum view_id view)
{
	const struct series_list *list = &report->series.views[view];
	char name[64], help[128], other[TEXT_MAX];

	labels_of(other, view, NULL, NULL);
	for (enum counter id = 0; id < COUNTERS; id++) {
		snprintf(name, sizeof(name), "%s_%s_total", views[view].name, counters[id].name);
		snprintf(help, sizeof(help), "%s, by %s%s", counters[id].help, views[view].name,
			 view == VIEW_CALLER && !report->options->all_stacks ?
				 " (estimated for frequent spins)" :
				 "");
		print_family(report->out, name, help);
		print_value(report->out, name, other, list->other.values[id]);
		array_for_each(series, &list->kept)
			print_value(report->out, name, series->labels, series->total.values[id]);
	}
}

int write_openmetrics(struct report *report)
{
	int err = 0;

	count_machine(report);
	print_machine(report);
	for (size_t i = 0; !err && i < report->options->view_count; i++) {
		err = count_view(report, report->options->views[i]);
		print_view(report, report->options->views[i]);
	}
	fputs("# EOF\n", report->out);
	return err;
}
