/* SPDX-License-Identifier: MIT */
/*
 * The table in which the hooks count the turns of contended locks. A hook claims an entry, and the
 * poller frees it. Only the task that has just got the lock counts there, so the lock itself guards
 * the entry. User space includes this too.
 */
#ifndef LOCKTOP_BPF_PROGS_SHARED_TURN_TABLE_H
#define LOCKTOP_BPF_PROGS_SHARED_TURN_TABLE_H

#include "bpf/progs/shared/labels.h"

#define TURN_ENTRIES 1024

/*
 * A turn counts if a task was waiting for all but this fraction of it. With only two tasks, the one
 * that has just released the lock asks again a moment after the other got it.
 */
#define UNQUEUED_DIVISOR 8

struct turn_entry {
	uint64_t key; /* what the hooks know the lock by, or 0 if the entry is free */
	uint64_t lock;
	uint64_t count, time; /* of the turns since the entry was claimed */

	/*
	 * A task that takes the lock past its queue cannot tell that there was one. So turns stay
	 * pending until a task gets the lock that has waited through them.
	 */
	uint64_t pending, pending_since;
	uint64_t last; /* when the lock was last acquired, or 0 */

	uint32_t waits; /* that ended since the entry was claimed, with or without a turn */
	bool stealable; /* the lock can be taken past its queue without a tracepoint */
	bool spoiled;	/* since the poller last looked, by a reader or by an untimed spin */
	bool resting;	/* the poller has told the hooks to leave the entry alone */
} CACHE_ALIGNED;

/* Whether a task that has been waiting @since then sat through the @turns from @start to @end. */
static inline bool turn_was_queued(uint64_t since, uint64_t turns, uint64_t start, uint64_t end)
{
	return since <= start || since - start <= (end - start) / UNQUEUED_DIVISOR / turns;
}

/* Ends @turns turns at @now, when a task gets the lock that has been waiting @since then. */
static inline void turn_entry_add(struct turn_entry *entry, uint64_t turns, uint64_t since,
				  uint64_t now)
{
	uint64_t last = entry->last;

	entry->last = now;
	if (last && last < now) {
		entry->pending += turns;
		if (!turn_was_queued(since, turns, last, now))
			return;
		if (turn_was_queued(since, entry->pending, entry->pending_since, now)) {
			turns = entry->pending;
			last = entry->pending_since;
		}
		entry->count += turns;
		entry->time += now - last;
	}
	entry->pending = 0;
	entry->pending_since = now;
}

#endif
