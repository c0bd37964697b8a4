/* SPDX-License-Identifier: MIT */
/*
 * The part of the scheduler's hooks that serves the class user. The hooks themselves are in
 * blocked.bpf.c, and pass their @arguments.
 */
#ifndef LOCKTOP_BPF_PROGS_SOURCES_USER_LOCKS_H
#define LOCKTOP_BPF_PROGS_SOURCES_USER_LOCKS_H

#include "bpf/progs/core/task_iterator.h"
#include "bpf/progs/kernel/futex.h"

struct task_struct___user {
	unsigned int __state;
	int pid, on_cpu;
	unsigned long nvcsw, nivcsw;
	struct raw_spinlock___task pi_lock;
} RELOCATED;

/* A task falls asleep, is woken, or gets a CPU. @switches is its count of context switches. */
int user_locks_sleep(uint32_t switches);
int user_locks_wake(uint32_t thread, uint32_t on_cpu);
int user_locks_run(uint32_t thread, uint32_t switches);

static __always_inline void user_locks_switch(uint64_t *arguments)
{
	struct task_struct___user *task = (void *)arguments[1], *next = (void *)arguments[2];
	bool preempted = (uint8_t)arguments[0];

	if (next->pid && futex_may_be_called(next))
		user_locks_run((uint32_t)next->pid, (uint32_t)(next->nvcsw + next->nivcsw));
	/* A pending signal can have kept the task runnable, which only its present state shows. */
	if (arguments[3] & TASK_INTERRUPTIBLE && !preempted && task->__state &&
	    futex_may_be_called(task))
		user_locks_sleep((uint32_t)(task->nvcsw + task->nivcsw));
}

static __always_inline void user_locks_waking(uint64_t *arguments)
{
	struct task_struct___user *task = (void *)arguments[0];
	bool on_cpu;

	if (!(task->__state & TASK_INTERRUPTIBLE) || !futex_may_be_called(task))
		return;
	/* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): within libbpf's macro */
	on_cpu = bpf_core_field_exists(task->on_cpu) && BPF_CORE_READ_BITFIELD(task, on_cpu);
	user_locks_wake((uint32_t)task->pid, on_cpu);
}

#endif
