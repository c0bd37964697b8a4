// SPDX-License-Identifier: MIT
#include "bpf/progs/core/scope.h"

const volatile type_set scope_types = TYPE_SET_ALL;
const volatile bool scope_by_cpu, scope_by_task;
const volatile uint8_t scope_cpus[SCOPE_CPUS / 8];

typeof(scope_marks) scope_marks SEC(".maps");

/* Clears the marks that a new task's id had before, and marks a new process if its parent is. */
SEC("?tp_btf/sched_process_fork")
int on_fork_scope(void **arguments)
{
	struct task_struct___task *parent = arguments[0], *child = arguments[1];
	uint32_t id = (uint32_t)child->pid;
	uint64_t *word = array_at(&scope_marks, id / IDS_PER_WORD);

	if (!word)
		return 0;
	__sync_fetch_and_and(word, ~(scope_bit(id, MARK_PROCESS) | scope_bit(id, MARK_THREAD)));
	if (child->pid == child->tgid && scope_is_marked((uint32_t)parent->tgid, MARK_PROCESS))
		__sync_fetch_and_or(word, scope_bit(id, MARK_PROCESS));
	return 0;
}
