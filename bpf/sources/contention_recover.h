/* SPDX-License-Identifier: MIT */
/*
 * Proves which lock a sleeping task waits for, from its raw stack.
 *
 * A return address in a lock's slow path tells the kind of lock. The task's entry in the lock's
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
	bool headless; /* since Linux 7.1 a lock points at its first waiter, and is not in the ring
			*/
	uint32_t head; /* in the lock */
	uint32_t task; /* in a waiter's entry */
};

/* A zeroed one is ready for recovery_start(). */
struct recovery {
	struct tracer *tracer;
	uint32_t stack_pointer, blocked_on, waiter_lock, inner_mutex, inner_owner;
	struct queue_layout queue_layouts[WAIT_TYPES];
	uint64_t lock_code; /* an address within it */

	struct idmap walks;	/* from a list node's address to the walk that reached it */
	ARRAY(uint32_t) queues; /* for each walk, the number of the queue that it was in */
};

struct proof {
	uint64_t lock;
	enum wait_type type;
};

/* Returns whether waits can be proven on this kernel. */
bool recovery_start(struct recovery *recovery, struct tracer *tracer);
void recovery_free(struct recovery *recovery);

bool recovery_prove(struct recovery *recovery, const struct task_snapshot *task,
		    struct proof *proof);

#endif
