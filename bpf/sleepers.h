/* SPDX-License-Identifier: MIT */
/*
 * Proves which lock a sleeping task waits for, from its raw stack.
 *
 * A return address in a lock's slow path tells the kind of lock. The lock's address is among the
 * saved registers, and is known by its list of waiters, which leads to this very stack.
 */
#ifndef LOCKTOP_BPF_SLEEPERS_H
#define LOCKTOP_BPF_SLEEPERS_H

#include "bpf/census.h"

/* A zeroed one is ready for sleepers_start(). */
struct sleepers {
	struct tracer *tracer;
	uint32_t stack_pointer, blocked_on, waiter_lock, inner_mutex, inner_owner;

	/* Every list that has been walked is remembered, so that a thousand waiters cost one walk.
	 */
	struct idmap walked, waiter_index;
	ARRAY(struct sleeper_seen) waiters;
};

struct sleeper_seen {
	uint64_t lock, entry;
};

struct proof {
	uint64_t lock;
	enum lock_type type;
};

/* Returns whether waits can be proven on this kernel. */
bool sleepers_start(struct sleepers *sleepers, struct tracer *tracer);
void sleepers_free(struct sleepers *sleepers);

bool sleepers_prove(struct sleepers *sleepers, const struct census_entry *task,
		    struct proof *proof);

#endif
