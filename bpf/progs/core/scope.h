/* SPDX-License-Identifier: MIT */
/*
 * Decides which waits were asked for. The verifier removes the tests that no option needs.
 */
#ifndef LOCKTOP_BPF_PROGS_CORE_SCOPE_H
#define LOCKTOP_BPF_PROGS_CORE_SCOPE_H

#include "bpf/progs/core/cgroup_scope.h"
#include "bpf/progs/core/scope_marks.h"
#include "bpf/progs/kernel/task.h"

#define SCOPE_CPUS 8192

extern const volatile type_set scope_types;
extern const volatile bool scope_by_cpu, scope_by_task;
extern const volatile uint8_t scope_cpus[SCOPE_CPUS / 8];
extern MAPPED_ARRAY(uint64_t) scope_marks SEC(".maps");

static __always_inline bool scope_is_marked(uint32_t id, enum scope_mark mark)
{
	const uint64_t *word = array_at(&scope_marks, id / IDS_PER_WORD);

	return word && *word & scope_bit(id, mark);
}

static __always_inline bool scope_has_cpu(uint32_t cpu)
{
	return !scope_by_cpu || scope_cpus[within(cpu / 8, SCOPE_CPUS / 8)] >> cpu % 8 & 1;
}

static __always_inline bool scope_has_task(void *any)
{
	struct task_struct___task *task = any;

	if (scope_by_task && !scope_is_marked((uint32_t)task->tgid, MARK_PROCESS) &&
	    !scope_is_marked((uint32_t)task->pid, MARK_THREAD))
		return false;
	return cgroup_in_scope(task);
}

/* An interrupt belongs to no task and no cgroup. */
static __always_inline bool scope_has_interrupts(void)
{
	return !scope_by_task && !cgroup_scoped;
}

#endif
