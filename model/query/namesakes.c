// SPDX-License-Identifier: MIT
#include "model/query/namesakes.h"

#include "model/base/str.h"
#include "model/query/lasting.h"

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
		    lasting_set_has(&seen, number_of(list, task)) ||
		    !lasting_set_has(&list->comms, lasting_id_of_comm(task->text)) ||
		    (exact && !is_listed(list, task)))
			continue;
		err = lasting_set_add(&seen, number_of(list, task)) ?:
			      array_push(found, number_of(list, task));
	}
	idmap_free(&seen);
	return err;
}

/*
 * Finds the numbers that the tasks of @list had in the store @earlier. Unless they have run since
 * then, only their names can tell, and @alike then gets all present tasks of those names.
 */
static int translate(struct task_list list, const struct store *now, const struct store *earlier,
		     filter_numbers *before, filter_numbers *alike)
{
	int err = 0;

	if (!list.numbers->count)
		return 0;
	array_for_each(task, &now->names.names)
		if (!err && is_named_task(task) && is_listed(&list, task))
			err = lasting_set_add(&list.comms, lasting_id_of_comm(task->text));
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

/* A live run traces the descendants too, so every process that has waited in it is in scope. */
static int list_descendants(filter_numbers *pids, const struct store *now)
{
	struct idmap seen = { 0 };
	int err = 0;

	array_for_each(pid, pids)
		err = err ?: lasting_set_add(&seen, *pid);
	array_for_each(key, &now->keys) {
		const struct name *task = grouping_name(now, key, GROUPING_TASK);

		if (!err && is_named_task(task) && !lasting_set_has(&seen, task->pid))
			err = lasting_set_add(&seen, task->pid) ?: array_push(pids, task->pid);
	}
	idmap_free(&seen);
	return err;
}

static int translate_processes(struct namesakes *namesakes, const struct filter *filter,
			       const struct store *now, const struct store *earlier)
{
	filter_numbers pids = { 0 };
	int err = array_append(&pids, filter->pids.items, filter->pids.count);

	if (!err && filter->scope_applied && pids.count)
		err = list_descendants(&pids, now);
	err = err   ?:
		      translate((struct task_list){ .numbers = &pids }, now, earlier,
				&namesakes->before.pids, &namesakes->alike.pids);
	array_free(&pids);
	return err;
}

/* Without command lines, a recording does not say which program a renamed thread belongs to. */
static int add_renamed_threads(struct filter *before, const struct store *now,
			       const struct store *earlier)
{
	struct filter by_name = { .processes = before->processes };
	struct idmap comms = { 0 };
	int err = 0;

	array_for_each(task, &now->names.names)
		if (!err && is_named_task(task) && task->command &&
		    filter_lists_task(&by_name, task))
			err = lasting_set_add(&comms, lasting_id_of_comm(task->text));
	array_for_each(task, &earlier->names.names)
		if (!err && is_named_task(task) && task->tid && !task->command &&
		    lasting_set_has(&comms, lasting_id_of_comm(task->text)))
			err = array_push(&before->tids, task->tid);
	idmap_free(&comms);
	return err;
}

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

int namesakes_find(struct namesakes *namesakes, const struct filter *filter,
		   const struct store *now, const struct store *earlier)
{
	const struct task_list threads = { .numbers = &filter->tids, .of_threads = true };
	struct filter *before = &namesakes->before, *alike = &namesakes->alike;
	int err;

	*before = *alike = *filter;
	before->scope_applied = false;
	before->pids = before->tids = alike->pids = alike->tids = (filter_numbers){ 0 };
	if (!filter_names_tasks(filter))
		return 0;
	/* Two runs that each traced some tasks are compared as they are, descendants and all. */
	if (filter->scope_applied && traced_some_tasks(&earlier->machine)) {
		before->processes.count = 0;
		return 0;
	}
	err = translate_processes(namesakes, filter, now, earlier) ?:
		      translate(threads, now, earlier, &before->tids, &alike->tids);
	if (!err && filter->processes.count)
		err = add_renamed_threads(before, now, earlier);
	namesakes->missing = !has_listed_task(earlier, before);
	/* Empty lists would accept every task. */
	return err || filter_names_tasks(before) ? err : array_push(&before->pids, UINT32_MAX);
}

void namesakes_free(struct namesakes *namesakes)
{
	array_free(&namesakes->before.pids);
	array_free(&namesakes->before.tids);
	array_free(&namesakes->alike.pids);
	array_free(&namesakes->alike.tids);
}
