// SPDX-License-Identifier: MIT
#include "tui/report/row_fields.h"

static const char *const task_members[] = { "command", "ns_pid", "ns_tid" };
static const char *const baseline_members[] = { "contended",  "wait_total", "wait_max", "avg_wait",
						"spin_total", "rate",	    "shared" };

static bool is_of_tasks(enum view_id view)
{
	return view == VIEW_TASK || view == VIEW_HOLDER;
}

static json_t *task_fields_of(const struct row *row)
{
	const struct name *task = row->name ?: &(const struct name){ 0 };

	return json_pack("{so so so}", "command", text_of(task->command), "ns_pid",
			 id_of(task->ns_pid), "ns_tid", id_of(task->ns_tid));
}

static json_t *baseline_of(const struct row_change *change)
{
	const struct tally *before = &change->before;

	if (change->kind == CHANGE_UNKNOWN || change->kind == CHANGE_NEW)
		return json_null();
	return json_pack(
		"{so so so so so sf sb so*}", "contended", number_of(before->count), "wait_total",
		number_of(before->time), "wait_max",
		before->count ? number_of(before->max) : json_null(), "avg_wait",
		before->count ? number_of(tally_clamp(before, before->sum / before->count)) :
				json_null(),
		"spin_total", number_of(before->spin), "rate", change->rate_before, "shared",
		change->shared, "estimated", change->sampled ? json_true() : NULL);
}

static json_t *change_fields_of(const struct row *row)
{
	return json_pack("{so so}", "baseline", baseline_of(&row->change), "change",
			 row->change.kind == CHANGE_UNKNOWN ? json_null() :
							      json_real(row_change(row)));
}

json_t *row_fields_of(const struct listing *listing, const struct row *row)
{
	json_t *fields = holder_fields_of(listing, row);

	if ((is_of_tasks(listing->view) && json_object_update_new(fields, task_fields_of(row))) ||
	    (listing->table.comparison && json_object_update_new(fields, change_fields_of(row)))) {
		json_decref(fields);
		return NULL;
	}
	return fields;
}

size_t row_fields_paths(struct field_path paths[ROW_PATHS_MAX], const struct report *report)
{
	const struct options *options = report->options;
	struct field_path *path = paths + holder_fields_paths(paths, options);

	if (options_have_view(options, VIEW_TASK) || options_have_view(options, VIEW_HOLDER))
		for (size_t i = 0; i < ARRAY_SIZE(task_members); i++)
			*path++ = (struct field_path){ .names = { task_members[i] } };
	if (!report->baseline)
		return (size_t)(path - paths);
	for (size_t i = 0; i < ARRAY_SIZE(baseline_members); i++)
		*path++ =
			(struct field_path){ { "baseline", baseline_members[i] }, .is_rate = true };
	if (!column_is_among(COLUMN_CHANGE, options->fields))
		*path++ = (struct field_path){ { "change" }, .is_rate = true };
	return (size_t)(path - paths);
}
