/* SPDX-License-Identifier: MIT */
/*
 * Finds out whether a hook runs for a task or in an interrupt, by the preempt count.
 */
#ifndef LOCKTOP_BPF_PROGS_CORE_CONTEXT_H
#define LOCKTOP_BPF_PROGS_CORE_CONTEXT_H

#include "bpf/progs/kernel/common.h"
#include "bpf/progs/shared/hook_state.h"

struct rq___context {
	int cpu;
	uint64_t clock_task;
} RELOCATED;

struct cfs_rq___context {
	struct rq___context *rq;
} RELOCATED;

struct sched_entity___context {
	uint64_t exec_start;
	struct cfs_rq___context *cfs_rq;
} RELOCATED;

struct thread_info___context {
	uint32_t preempt_count; /* its size and sign vary, so it is read like a bit-field */
} RELOCATED;

struct task_struct___context {
	struct thread_info___context thread_info;
	struct sched_entity___context se;
} RELOCATED;

enum context {
	CONTEXT_HARDIRQ,
	CONTEXT_SOFTIRQ,
	CONTEXT_TASK,
};

/* Masks for the preempt count. hardirq_bits is 0 where the count cannot be found. */
extern const volatile uint32_t hardirq_bits, softirq_bits;

/*
 * On x86 the count is a per-CPU variable, which a program cannot name without kallsyms. It is
 * found by this distance from the CPU's run queue.
 */
extern const volatile int64_t preempt_count_distance;

/* The run queue on which the task @any last ran, or NULL where the kernel has no such link. */
static __always_inline struct rq___context *runqueue_of(void *any)
{
	struct task_struct___context *task = any;

	return bpf_core_field_exists(task->se.cfs_rq) ? task->se.cfs_rq->rq : NULL;
}

static __always_inline enum context context_of(struct hook_state *hook, uint32_t cpu, void *any)
{
	struct task_struct___context *task = any;
	struct rq___context *runqueue;
	uint32_t count = 0;

	if (unlikely(!hook->runqueue)) {
		runqueue = runqueue_of(task);
		if (runqueue && runqueue->cpu == (int)cpu)
			bare_address(runqueue, &hook->runqueue);
	}
	if (!hardirq_bits)
		return CONTEXT_TASK;
	if (bpf_core_field_exists(task->thread_info.preempt_count))
		/* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): in the macro */
		count = (uint32_t)BPF_CORE_READ_BITFIELD(&task->thread_info, preempt_count);
	else if (can_read && hook->runqueue)
		bpf_probe_read_kernel(&count, sizeof(count),
				      (void *)(hook->runqueue + (uint64_t)preempt_count_distance));
	return count & hardirq_bits ? CONTEXT_HARDIRQ :
	       count & softirq_bits ? CONTEXT_SOFTIRQ :
				      CONTEXT_TASK;
}

#endif
