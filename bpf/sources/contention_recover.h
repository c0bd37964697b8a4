/* SPDX-License-Identifier: MIT */
/*
 * Proves which kernel lock a sleeping task waits for, from its raw stack. The main thread uses it,
 * once, at the start.
 *
 * A return address in a lock's slow path gives the type of lock. The task's entry in the lock's
 * queue of waiters lies on the same stack, and so does the lock's address, among the saved
 * registers. The right address is the one whose queue holds that entry. Each queue is walked once,
 * so the work is linear in the number of sleeping tasks.
 */
#ifndef LOCKTOP_BPF_SOURCES_CONTENTION_RECOVER_H
#define LOCKTOP_BPF_SOURCES_CONTENTION_RECOVER_H

#include "bpf/kernel/task_iterator.h"

/* How the waiters of one type of lock are queued. */
struct queue_layout {
	bool known;
	bool headless; /* the lock only points at its first waiter, as since Linux 7.1 */
	uint32_t head; /* the offset of that pointer, or of the list's head, in the lock */
	int32_t task;  /* the offset of the task in a waiter's entry, from the entry's list node */
};

struct recovery {
	struct tracer *tracer;
	uint64_t kernel_text; /* any address in it */

	/* Offsets in task_struct, in rt_mutex_waiter and, only on PREEMPT_RT, in rwbase_rt. */
	uint32_t stack_pointer, blocked_on;
	uint32_t waiter_lock;
	uint32_t inner_mutex, inner_owner;
	struct queue_layout queue_layouts[WAIT_TYPES];

	struct idmap walks;	/* from a list node's address to the walk that reached it */
	ARRAY(uint32_t) queues; /* for each walk, the number of the queue that it was in */
};

struct recovered_wait {
	uint64_t lock;
	enum wait_type type;
};

/* Returns a struct recovery, or NULL where stacks cannot be read. */
void *recovery_new(struct tracer *tracer);
void recovery_free(void *state);

bool recovery_find_lock(struct recovery *recovery, const struct task_snapshot *task,
			struct recovered_wait *wait);

/* Whether @task may be waiting for a lock, even if recovery_find_lock() cannot prove which. */
bool recovery_is_in_lock_code(struct recovery *recovery, const struct task_snapshot *task);

#endif
