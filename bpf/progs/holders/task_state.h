/* SPDX-License-Identifier: MIT */
/*
 * Tells what a task is doing. Tasks are bare addresses here, so can_read must be true. A task is
 * freed only after an RCU grace period, which cannot pass while a program runs.
 */
#ifndef LOCKTOP_BPF_PROGS_HOLDERS_TASK_STATE_H
#define LOCKTOP_BPF_PROGS_HOLDERS_TASK_STATE_H

#include "bpf/progs/kernel/common.h"
#include "model/data/holder_state.h"

struct thread_info___state {
	uint32_t cpu;
} RELOCATED;

struct cfs_rq___state {
	int throttle_count;
} RELOCATED;

struct sched_entity___state {
	struct cfs_rq___state *cfs_rq;
} RELOCATED;

struct task_struct___state {
	struct thread_info___state thread_info;
	unsigned int __state;
	int pid, prio;
	int on_cpu; /* its size varies, so it is read like a bit-field */
	struct sched_entity___state se;
	bool throttled;
	unsigned int in_iowait : 1, frozen : 1;
} RELOCATED;

/* Returns an enum holder_state. */
uint32_t task_state_of(uint64_t address);

static __always_inline uint32_t task_thread_of(uint64_t task)
{
	return (uint32_t)BPF_CORE_READ((struct task_struct___state *)task, pid);
}

static __always_inline uint32_t task_cpu_of(uint64_t task)
{
	return BPF_CORE_READ((struct task_struct___state *)task, thread_info.cpu);
}

#endif
