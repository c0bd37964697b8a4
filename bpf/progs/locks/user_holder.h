/* SPDX-License-Identifier: MIT */
/*
 * Finds the thread that owns a user lock, by way of bpf/progs/shared/owner_table.h. A lock names
 * its owner by an id in that thread's own PID namespace, and keeps the id when the thread exits or
 * the process forks. So a thread counts only if it has the lock's memory mapped.
 */
#ifndef LOCKTOP_BPF_PROGS_LOCKS_USER_HOLDER_H
#define LOCKTOP_BPF_PROGS_LOCKS_USER_HOLDER_H

#include "bpf/progs/kernel/mappings.h"
#include "bpf/progs/shared/futex_wait.h"
#include "bpf/progs/shared/owner_table.h"

/* The current task is falling asleep in the wait of @labels. */
int user_holder_note_sleep(const struct wait_labels *labels);

/* The current task has released the lock, and wakes @thread from the wait of @labels. */
int user_holder_note_wake(const struct wait_labels *labels, uint32_t thread);

enum user_holding {
	HOLDING_UNKNOWN,
	HOLDING_TASK,
	HOLDING_HANDOFF, /* to a task that has been woken, and is still in its wait */
	HOLDING_READERS,
	HOLDING_GONE, /* the owner field names no thread that could have the lock */
};

/* Each user keeps one, with mappers.steps_max set. It remembers its last search for a moment. */
struct user_holder {
	uint64_t task;
	uint32_t evidence; /* enum owner_evidence */
	uint32_t steps;	   /* that the search took */

	struct mapper_search mappers;
	uint64_t searched_lock, searched_at;
};

/* Fills in @holder for the wait of the task @waiter, and returns an enum user_holding. */
int user_holder_find(struct user_holder *holder, const struct wait_labels *labels, uint64_t waiter);

#endif
