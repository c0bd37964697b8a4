// SPDX-License-Identifier: MIT
#include "model/query/comparison.h"

#include <errno.h>

#include "model/base/hash.h"
#include "model/base/str.h"
#include "model/query/lasting.h"

/* A drill-down in terms that hold in any store. */
struct lasting_steps {
	const struct grouping_value *steps;
	size_t count;
	struct idmap ids; /* of each step, paired with its index */
	uint64_t hash;
};

static int add_id(struct idmap *set, uint64_t id)
{
	return idmap_intern(set, id, 0) == IDMAP_NONE ? -ENOMEM : 0;
}

static bool has_id(const struct idmap *set, uint64_t id)
{
	return idmap_get(set, id) != IDMAP_NONE;
}

static int add_step_id(struct lasting_steps *lasting, size_t step, uint64_t id)
{
	id = hash_pair(id, step);
	if (has_id(&lasting->ids, id))
		return 0;
	lasting->hash += hash_pair(id, lasting->steps[step].grouping);
	return add_id(&lasting->ids, id);
}

/* A step can stand for several lasting ids, as a process does for the names of its threads. */
static int add_step(struct lasting_steps *lasting, size_t at, const struct store *store)
{
	struct grouping_value step = lasting->steps[at];
	int err = 0;

	array_for_each(key, &store->keys)
		if (!err && lasting_differs(step.grouping) && grouping_matches(store, key, step))
			err = add_step_id(lasting, at, lasting_id(store, key, step.grouping));
	return err;
}

static int translate_steps(struct lasting_steps *lasting, const struct store *now,
			   const struct store *before)
{
	int err = 0;

	for (size_t at = 0; !err && at < lasting->count; at++) {
		err = add_step_id(lasting, at, lasting->steps[at].id) ?: add_step(lasting, at, now);
		/* In a tree by name, all tasks below a row may have vanished. */
		if (!err && lasting->steps[at].grouping == GROUPING_COMM)
			err = add_step(lasting, at, before);
	}
	return err;
}

static bool matches_steps(const struct store *store, const struct wait_key *key, void *context)
{
	const struct lasting_steps *lasting = context;

	for (size_t at = 0; at < lasting->count; at++) {
		struct grouping_value step = lasting->steps[at];

		if (lasting_differs(step.grouping) ?
			    !has_id(&lasting->ids,
				    hash_pair(lasting_id(store, key, step.grouping), at)) :
			    !grouping_matches(store, key, step))
			return false;
	}
	return true;
}

static bool is_named_task(const struct name *name)
{
	return name && name->kind == NAME_TASK && name->text && name->pid;
}

/* The tasks of one of the filter's lists: that of processes, or that of threads. */
struct task_list {
	const filter_numbers *numbers;
	bool of_threads;
	struct idmap comms; /* their lasting ids */
};

static uint32_t number_of(const struct task_list *list, const struct name *task)
{
	return list->of_threads ? task->tid : task->pid;
}

static bool is_listed(const struct task_list *list, const struct name *task)
{
	array_for_each(number, list->numbers)
		if (*number == number_of(list, task))
			return true;
	return false;
}

/* Lists the tasks of @store that have one of the names, and if @exact is set, the numbers too. */
static int find_namesakes(filter_numbers *found, const struct task_list *list,
			  const struct store *store, bool exact)
{
	struct idmap seen = { 0 };
	int err = 0;

	array_for_each(task, &store->names.names) {
		if (err || !is_named_task(task) || !number_of(list, task) ||
		    has_id(&seen, number_of(list, task)) ||
		    !has_id(&list->comms, lasting_id_of_comm(task->text)) ||
		    (exact && !is_listed(list, task)))
			continue;
		err = add_id(&seen, number_of(list, task)) ?:
							     array_push(found, number_of(list, task));
	}
	idmap_free(&seen);
	return err;
}

/*
 * Finds the numbers that the tasks of @list had in the baseline. Unless they have run since then,
 * only their names can tell, and @alike then gets all present tasks of those names.
 */
static int translate_tasks(const struct comparison *comparison, struct task_list list,
			   filter_numbers *before, filter_numbers *alike)
{
	const struct store *now = comparison->now->store, *earlier = &comparison->baseline->store;
	int err = 0;

	*before = *alike = (filter_numbers){ 0 };
	if (!list.numbers->count)
		return 0;
	array_for_each(task, &now->names.names)
		if (!err && is_named_task(task) && is_listed(&list, task))
			err = add_id(&list.comms, lasting_id_of_comm(task->text));
	err = err ?: find_namesakes(before, &list, earlier, true);
	if (!err && before->count < list.numbers->count && list.comms.count) {
		before->count = 0;
		err = find_namesakes(before, &list, earlier, false) ?:
			      find_namesakes(alike, &list, now, false);
	}
	/* Of a task that has not waited now, nothing but the number is known. */
	if (!err && !list.comms.count)
		err = array_append(before, list.numbers->items, list.numbers->count);
	err = err ?: array_append(alike, list.numbers->items, list.numbers->count);
	idmap_free(&list.comms);
	return err;
}

/* The filters of both sides share all lists with the query's, except those of tasks. */
struct filters {
	struct filter before, alike;
};

static bool has_listed_task(const struct store *store, struct filter *filter)
{
	array_for_each(task, &store->names.names)
		if (task->kind == NAME_TASK && filter_lists_task(filter, task))
			return true;
	return false;
}

/* A scope lists its tasks first. An old recording does not say what its scope was. */
static bool traced_some_tasks(const struct machine *machine)
{
	return machine->filtered &&
	       (!machine->scope || str_has_prefix(machine->scope, "process ") ||
		str_has_prefix(machine->scope, "thread ") ||
		str_has_prefix(machine->scope, "command "));
}

static int translate_filter(struct filters *filters, struct comparison *comparison,
			    const struct filter *filter)
{
	const struct baseline *baseline = comparison->baseline;
	int err;

	filters->before = filters->alike = *filter;
	filters->before.scope_applied = false;
	filters->before.tids = filters->alike.tids = (filter_numbers){ 0 };
	err = translate_tasks(comparison, (struct task_list){ .numbers = &filter->pids },
			      &filters->before.pids, &filters->alike.pids);
	err = err   ?:
		      translate_tasks(
			      comparison,
			      (struct task_list){ .numbers = &filter->tids, .of_threads = true },
			      &filters->before.tids, &filters->alike.tids);
	if (err || !filter_names_tasks(filter))
		return err;
	/* Two runs that each traced some tasks are compared as they are, descendants and all. */
	if (filter->scope_applied && traced_some_tasks(&baseline->store.machine)) {
		filters->before.pids.count = filters->before.tids.count =
			filters->before.processes.count = 0;
		return 0;
	}
	comparison->lacks_tasks = !has_listed_task(&baseline->store, &filters->before);
	/* Empty lists would accept every task. */
	return filter_names_tasks(&filters->before) ? 0 :
						      array_push(&filters->before.pids, UINT32_MAX);
}

static uint64_t add_numbers(uint64_t hash, const filter_numbers *numbers)
{
	array_for_each(number, numbers)
		hash = hash_add(hash, *number);
	return hash_add(hash, numbers->count);
}

static int select_both(struct comparison *comparison, const struct query *query,
		       struct lasting_steps *lasting, struct filters *filters)
{
	struct query wide = { .span = SPAN_SINCE_START,
			      .classes = query->classes,
			      .filter = &filters->before,
			      .test = matches_steps,
			      .context = lasting };
	uint64_t hash =
		hash_add(hash_pair(lasting->hash, query->classes), (uintptr_t)query->filter);
	int err = 0;

	hash = add_numbers(add_numbers(hash, &filters->before.pids), &filters->before.tids);
	if (hash != comparison->before_hash)
		err = selection_build(&comparison->before, &comparison->baseline->store, &wide);
	comparison->before_hash = err ? 0 : hash;
	comparison->before.filter = query->filter;
	if (err ||
	    (!lasting->count && !query->only_waiting && !filter_names_tasks(&filters->alike)))
		return err;

	wide.end = query->end;
	wide.span = query->span;
	wide.filter = &filters->alike;
	err = selection_build(&comparison->widened, comparison->now->store, &wide);
	comparison->widened.filter = query->filter;
	comparison->alike = &comparison->widened;
	return err;
}

int comparison_build(struct comparison *comparison, const struct baseline *baseline,
		     const struct selection *now, const struct query *query)
{
	struct lasting_steps lasting = { .steps = query->steps, .count = query->step_count };
	struct filters filters = { 0 };
	int err;

	if (baseline != comparison->baseline)
		comparison->before_hash = 0;
	comparison->baseline = baseline;
	comparison->now = comparison->alike = now;
	comparison->lacks_tasks = false;
	comparison->only_waiting = query->only_waiting;
	if (!baseline)
		return 0;
	comparison->classes = now->duration ? now->classes & now->store->machine.classes &
						      baseline->store.machine.classes :
					      0;
	err = translate_steps(&lasting, now->store, &baseline->store);
	if (!err && query->filter)
		err = translate_filter(&filters, comparison, query->filter);
	err = err ?: select_both(comparison, query, &lasting, &filters);
	idmap_free(&lasting.ids);
	array_free(&filters.before.pids);
	array_free(&filters.before.tids);
	array_free(&filters.alike.pids);
	array_free(&filters.alike.tids);
	return err;
}

void comparison_free(struct comparison *comparison)
{
	selection_free(&comparison->before);
	selection_free(&comparison->widened);
	*comparison = (struct comparison){ 0 };
}

static uint64_t time_of(const struct selection *selection, class_set classes)
{
	uint64_t time = 0;

	for_each_class(class, classes)
		time += selection->totals[class].tally.time;
	return time;
}

double comparison_share(const struct comparison *comparison)
{
	uint64_t alike = time_of(comparison->alike, comparison->classes);

	return alike ? (double)time_of(comparison->now, comparison->classes) / (double)alike : 1;
}

double comparison_rate_before(const struct comparison *comparison, class_set classes)
{
	double rate = 0;

	for_each_class(class, classes & comparison->classes) {
		uint64_t alike = time_of(comparison->alike, CLASS_BIT(class));
		double share =
			alike ? (double)time_of(comparison->now, CLASS_BIT(class)) / (double)alike :
				comparison_share(comparison);

		rate += share * comparison_rate(&comparison->before,
						time_of(&comparison->before, CLASS_BIT(class)));
	}
	return rate;
}

double comparison_rate_now(const struct comparison *comparison, class_set classes)
{
	double rate = 0;

	for_each_class(class, classes & comparison->classes)
		rate += comparison_rate(comparison->now,
					time_of(comparison->now, CLASS_BIT(class)));
	return rate;
}

bool comparison_scopes_differ(const struct comparison *comparison)
{
	const struct machine *before = &comparison->baseline->store.machine,
			     *now = &comparison->now->store->machine;

	return before->filtered != now->filtered ||
	       strcmp(before->scope ?: "", now->scope ?: "") != 0;
}
