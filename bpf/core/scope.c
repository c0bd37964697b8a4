// SPDX-License-Identifier: MIT
#include "bpf/core/scope.h"

#include <errno.h>

#include "bpf/kernel/task_iterator.h"
#include "bpf/progs/core/scope_marks.h"

/* A process may fork before its parent is marked, so the tasks are listed up to this many times. */
#define ROUNDS_MAX 4

struct parentage {
	uint32_t process, parent;
};

struct marking {
	const struct collector_config *config;
	uint64_t *marks;
	bool found_pids[FILTER_ITEMS_MAX], found_tids[FILTER_ITEMS_MAX];
	ARRAY(struct parentage) processes;
};

void scope_configure(struct tracer *tracer, const struct collector_config *config)
{
	struct programs__rodata *settings = tracer->programs->rodata;
	const struct filter *filter = config->filter;

	settings->scope_types = filter->types ?: TYPE_SET_ALL;
	/* Whether a mutex wait will sleep is not known when it begins. */
	if (filter->types & TYPE_SET_MUTEX_SPIN)
		settings->scope_types |= TYPE_BIT(TYPE_MUTEX);
	settings->scope_types &= wait_types_of(config->classes);
	settings->scope_by_cpu = filter->cpus.count;
	array_for_each(cpu, &filter->cpus)
		if (*cpu / 8 < sizeof(settings->scope_cpus))
			settings->scope_cpus[*cpu / 8] |= (uint8_t)(1 << *cpu % 8);
	if (!config_selects_tasks(config))
		return;
	settings->scope_by_task = true;
	bpf_map__set_max_entries(tracer->programs->maps.scope_marks, THREAD_IDS / IDS_PER_WORD);
	tracer_want(tracer, tracer->programs->progs.on_fork_scope);
}

/* Returns whether the mark is new. */
static bool mark(struct marking *marking, uint32_t id, enum scope_mark kind)
{
	uint64_t bit = scope_bit(id, kind);

	return !(__atomic_fetch_or(&marking->marks[id % THREAD_IDS / IDS_PER_WORD], bit,
				   __ATOMIC_SEQ_CST) &
		 bit);
}

static bool is_marked(const struct marking *marking, uint32_t process)
{
	return __atomic_load_n(&marking->marks[process % THREAD_IDS / IDS_PER_WORD],
			       __ATOMIC_SEQ_CST) &
	       scope_bit(process, MARK_PROCESS);
}

static bool is_listed(const filter_numbers *list, bool *found, uint32_t id)
{
	bool listed = false;

	for (size_t i = 0; i < list->count; i++)
		if (list->items[i] == id)
			listed = found[i] = true;
	return listed;
}

static int visit(const struct task_snapshot *task, void *context)
{
	struct marking *marking = context;
	const struct collector_config *config = marking->config;

	if (is_listed(&config->filter->tids, marking->found_tids, task->label.tid))
		mark(marking, task->thread, MARK_THREAD);
	if (is_listed(&config->filter->pids, marking->found_pids, task->label.pid) ||
	    (config->command && task->label.pid == (uint32_t)config->command))
		mark(marking, task->process, MARK_PROCESS);
	if (task->thread != task->process)
		return 0;
	return array_push(&marking->processes, (struct parentage){ task->process, task->parent });
}

/* Returns whether any mark is new. Ids mostly rise from parent to child, so passes are few. */
static bool mark_descendants(struct marking *marking)
{
	bool any = false, more = true;

	while (more) {
		more = false;
		array_for_each(child, &marking->processes)
			if (is_marked(marking, child->parent) &&
			    mark(marking, child->process, MARK_PROCESS))
				any = more = true;
	}
	return any;
}

static int check_found(const filter_numbers *list, const bool *found, const char *what,
		       struct error *error)
{
	for (size_t i = 0; i < list->count; i++)
		if (!found[i])
			return error_set(error, -EINVAL, "there is no %s %u", what, list->items[i]);
	return 0;
}

int scope_start(struct tracer *tracer, const struct collector_config *config, struct error *error)
{
	struct marking marking = { .config = config };
	int err = 0;

	if (!config_selects_tasks(config))
		return 0;
	if (tracer->programs->bss->pid_level && !tracer->can_read)
		return error_set(
			error, -EOPNOTSUPP,
			"under lockdown, processes cannot be told apart from within a PID namespace; use -a");
	marking.marks = tracer_map(tracer, tracer->programs->maps.scope_marks);
	if (!marking.marks || !TRACER_ATTACH(tracer, on_fork_scope))
		return error_set(
			error, -EOPNOTSUPP,
			"cannot follow processes through the sched_process_fork tracepoint; use -a");
	for (int round = 0; !err && round < ROUNDS_MAX; round++) {
		marking.processes.count = 0;
		err = task_iterator_all(tracer, visit, &marking);
		if (!mark_descendants(&marking))
			break;
	}
	array_free(&marking.processes);
	if (err)
		return error_set(error, -EOPNOTSUPP, "cannot list the tasks: %s; use -a",
				 error_cause(err));
	return check_found(&config->filter->pids, marking.found_pids, "process", error) ?:
		       check_found(&config->filter->tids, marking.found_tids, "thread", error);
}
