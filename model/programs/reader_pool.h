/* SPDX-License-Identifier: MIT */
/*
 * Starts, watches and ends the reader's helper processes. One helper is enough until it is slow to
 * answer, and a reader that gets no requests has none. The reader's thread calls this.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_READER_POOL_H
#define LOCKTOP_MODEL_PROGRAMS_READER_POOL_H

#include "model/base/clock.h"
#include "model/programs/reader_helper.h"

/* How many helpers may be alive. The other slots are for killed ones that are stuck even so. */
#define POOL_ALIVE_MAX 4
#define POOL_SLOTS 8
#define POOL_FORMER_MAX 32

/* Other processes do not wait for a helper that has been silent this long. */
#define POOL_SLOW (100 * MILLISECOND)

enum helper_state {
	HELPER_NONE,
	HELPER_STARTING,
	HELPER_ALIVE,
	HELPER_DISMISSED, /* killed because it was idle, or blocked */
	HELPER_FAILED,	  /* killed because it computes without end */
};

struct pool_helper {
	struct helper_process process;
	enum helper_state state;
	struct target *target;	/* that it works on, or NULL */
	unsigned int owed;	/* replies */
	unsigned int abandoned; /* the first of those, which nobody awaits any more */
	uint64_t active_at;	/* the last message to or from it */
	/* While it is slow: its CPU time at first and now, and when that was last seen to grow. */
	uint64_t first_cpu_time, cpu_time, ran_at;
};

struct reader_pool {
	struct helper_process launcher;
	struct pool_helper helpers[POOL_SLOTS];
	int epoll; /* has the sockets of all helpers */
	uint64_t launch_after;
	uint64_t former_cpu_time;
	struct {
		pid_t pid;
		uint64_t ended;
	} former[POOL_FORMER_MAX];
	size_t ended;
};

#define for_each_helper(helper, pool)                              \
	for (typeof(*(pool)->helpers) *(helper) = (pool)->helpers; \
	     (helper) < (pool)->helpers + POOL_SLOTS; (helper)++)

int reader_pool_open(struct reader_pool *pool);
void reader_pool_close(struct reader_pool *pool);

static inline bool reader_pool_is_slow(const struct pool_helper *helper, uint64_t now)
{
	return helper->target && now > helper->active_at + POOL_SLOW;
}

/* Ends idle and runaway helpers. If @needed, sees to it that there will soon be one that is not
 * slow. */
void reader_pool_adjust(struct reader_pool *pool, bool needed, uint64_t now);

/* The helper keeps its slot and its target until its socket hangs up. */
void reader_pool_kill(struct pool_helper *helper, enum helper_state why);

/* Frees the slot of a helper whose socket has hung up. */
void reader_pool_reap(struct reader_pool *pool, struct pool_helper *helper);

bool reader_pool_owns(const struct reader_pool *pool, pid_t pid);
uint64_t reader_pool_cpu_time(const struct reader_pool *pool);

#endif
