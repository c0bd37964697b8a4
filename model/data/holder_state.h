/* SPDX-License-Identifier: MIT */
/*
 * What kept a lock from its waiters at one moment. The BPF programs use this too.
 */
#ifndef LOCKTOP_MODEL_DATA_HOLDER_STATE_H
#define LOCKTOP_MODEL_DATA_HOLDER_STATE_H

#include <stdbool.h>

enum holder_state {
	HOLDER_RUNNING,
	HOLDER_RUNNABLE,  /* without a CPU */
	HOLDER_THROTTLED, /* by its cgroup's CPU limit */
	HOLDER_IO,
	HOLDER_LOCK, /* waiting for another lock */
	HOLDER_SLEEPING,
	HOLDER_STOPPED, /* by a signal or a debugger */
	HOLDER_FROZEN,
	HOLDER_READERS,		/* none of whom could be named */
	HOLDER_HANDOFF,		/* the lock was free, or on its way to a waiter that had a CPU */
	HOLDER_WAITER_RUNNABLE, /* the waiter had been woken, and had no CPU */
	HOLDER_STATES
};

struct holder_state_info {
	const char *name;   /* in recordings and reports for programs, as in "io" */
	const char *word;   /* in a table, as in "in I/O" */
	const char *phrase; /* after "the holder is" or "the lock is", as in "waiting for I/O" */
};

extern const struct holder_state_info holder_states[HOLDER_STATES];

/* Whether @state is that of a task which holds the lock, and not that of the lock. */
static inline bool holder_state_is_of_task(enum holder_state state)
{
	return state < HOLDER_READERS;
}

/* True if a holder in @state makes no progress. */
static inline bool holder_is_held_up(enum holder_state state)
{
	return holder_state_is_of_task(state) && state != HOLDER_RUNNING;
}

static inline bool holder_lacks_cpu(enum holder_state state)
{
	return state == HOLDER_RUNNABLE || state == HOLDER_THROTTLED;
}

#endif
