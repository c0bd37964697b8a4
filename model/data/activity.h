/* SPDX-License-Identifier: MIT */
/*
 * What the tasks in scope did besides waiting, which puts their waits in proportion. These are
 * plain values in a sample or an interval.
 */
#ifndef LOCKTOP_MODEL_DATA_ACTIVITY_H
#define LOCKTOP_MODEL_DATA_ACTIVITY_H

#include <stdint.h>

#include "model/data/unseen.h"

/*
 * The time that tasks spent on something, and for how long they were watched. Readings can be late
 * or missing, so the span need not be that of the period. It is 0 if nothing is known.
 */
struct time_spent {
	uint64_t time, span;
};

struct activity {
	struct time_spent cpu;
	/* All sleep of the tasks that woke often. It is measured only for some tasks or cgroups. */
	struct time_spent asleep;
	unseen_set unseen; /* the programs among them; looked for only if there is a scope */
};

/* The difference between two readings of a total, or 0 if it has fallen. */
static inline uint64_t time_increase(uint64_t before, uint64_t after)
{
	return after > before ? after - before : 0;
}

static inline void time_spent_merge(struct time_spent *into, struct time_spent from)
{
	into->time += from.time;
	into->span += from.span;
}

static inline void activity_merge(struct activity *into, const struct activity *from)
{
	time_spent_merge(&into->cpu, from->cpu);
	time_spent_merge(&into->asleep, from->asleep);
	into->unseen |= from->unseen;
}

#endif
