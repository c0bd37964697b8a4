// SPDX-License-Identifier: MIT
#include "tui/report/holder_fields.h"

#include "model/base/clock.h"

static const char *const holder_members[] = {
	"tid", "pid", "comm", "cgroup", "share", "uncertain"
};
static const char *const limit_members[] = { "cgroup", "limit_file", "quota", "period" };

/* Readers that nobody could name are no task, and show only among the states. */
static json_t *holder_of(const struct report *report, const struct holding *holding)
{
	const struct wait_key *key = holding->holder;
	const struct name *task;

	if (!key || id_is_fixed(key->holder))
		return json_null();
	task = report_name(report, NAME_TASK, key->holder);
	return json_pack("{so so so so sf sb}", "tid", id_of(task->tid), "pid", id_of(task->pid),
			 "comm", text_of(task->text), "cgroup",
			 text_of(report_name(report, NAME_CGROUP, key->holder_cgroup)->text),
			 "share", (double)holding->holder_time / (double)holding->time, "uncertain",
			 holding->holder_uncertain);
}

static json_t *states_of(const struct holding *holding)
{
	json_t *states = holding->has_states ? json_object() : json_null();

	for (enum holder_state state = 0; holding->has_states && state < HOLDER_STATES; state++)
		states = object_with(states, holder_states[state].name,
				     number_of(holding->states[state]));
	return states;
}

static json_t *cause_of(enum holder_state state, const struct name *cause)
{
	if (state == HOLDER_IO)
		return json_pack("{so}", "device", text_of(cause->object));
	if (cause->weight)
		return json_pack("{so so si}", "cgroup", text_of(cause->object), "limit_file",
				 text_of(cause->text), "weight", cause->weight);
	return json_pack("{so so so so}", "cgroup", text_of(cause->object), "limit_file",
			 text_of(cause->text), "quota", number_of(cause->quota_us * MICROSECOND),
			 "period", number_of(cause->period_us * MICROSECOND));
}

static json_t *causes_of(const struct holding *holding)
{
	json_t *causes = holding->has_states ? json_object() : json_null();

	for (enum holder_state state = 0; holding->has_states && state < HOLDER_STATES; state++)
		if (holding->causes[state])
			causes = object_with(causes, holder_states[state].name,
					     cause_of(state, holding->causes[state]));
	return causes;
}

/*
 * The profile does not say on which CPU a lock was spun on, so a split row has no part of it.
 * Having no samples does not prove that there was no spinning, since only that for rwsems can be
 * found.
 */
static json_t *untraced_spin_of(const struct report *report, const struct row *row)
{
	if (!report->store->machine.frequency || !row->holding->untraced_spin ||
	    report->options->split || row->kind != ROW_NORMAL)
		return json_null();
	return number_of(row->holding->untraced_spin);
}

json_t *holder_fields_of(const struct listing *listing, const struct row *row)
{
	const struct holding *holding = row->holding;

	if (listing->view == VIEW_HOLDER)
		return json_pack("{so so}", "holder_states", states_of(holding), "holder_causes",
				 causes_of(holding));
	if (listing->view != VIEW_LOCK)
		return json_object();
	return json_pack("{so so so so so}", "holder", holder_of(listing->report, holding),
			 "holder_states", states_of(holding), "holder_causes", causes_of(holding),
			 "turn", holding->turn ? number_of(holding->turn) : json_null(),
			 "untraced_spin", untraced_spin_of(listing->report, row));
}

size_t holder_fields_paths(struct field_path paths[HOLDER_PATHS_MAX], const struct options *options)
{
	static const enum holder_state limited[] = { HOLDER_RUNNABLE, HOLDER_THROTTLED };
	bool of_locks = options_have_view(options, VIEW_LOCK);
	struct field_path *path = paths;

	if (!of_locks && !options_have_view(options, VIEW_HOLDER))
		return 0;
	for (size_t i = 0; of_locks && i < ARRAY_SIZE(holder_members); i++)
		*path++ = (struct field_path){ .names = { "holder", holder_members[i] } };
	for (enum holder_state state = 0; state < HOLDER_STATES; state++)
		*path++ = (struct field_path){ .names = { "holder_states",
							  holder_states[state].name } };
	for (size_t state = 0; state < ARRAY_SIZE(limited); state++)
		for (size_t i = 0; i < ARRAY_SIZE(limit_members); i++)
			*path++ =
				(struct field_path){ .names = { "holder_causes",
								holder_states[limited[state]].name,
								limit_members[i] } };
	*path++ = (struct field_path){ .names = { "holder_causes",
						  holder_states[HOLDER_RUNNABLE].name, "weight" } };
	*path++ = (struct field_path){ .names = { "holder_causes", holder_states[HOLDER_IO].name,
						  "device" } };
	if (of_locks) {
		*path++ = (struct field_path){ .names = { "turn" } };
		*path++ = (struct field_path){ .names = { "untraced_spin" } };
	}
	return (size_t)(path - paths);
}
