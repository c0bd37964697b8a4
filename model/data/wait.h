/* SPDX-License-Identifier: MIT */
/*
 * What is known about waits: the key that tells them apart, and the tally that adds them up.
 * Keys hold ids only; model/data/name.h has what the ids stand for.
 */
#ifndef LOCKTOP_MODEL_DATA_WAIT_H
#define LOCKTOP_MODEL_DATA_WAIT_H

#include <stdbool.h>
#include <stdint.h>

#include "model/data/wait_type.h"

/* Ids with a fixed meaning. */
#define ID_NONE UINT64_C(0)	/* no stack, no cgroup, an unknown holder */
#define ID_OTHER UINT64_MAX	/* folded for lack of room */
#define ID_IRQ (UINT64_MAX - 1) /* as task and cgroup */
#define ID_SOFTIRQ (UINT64_MAX - 2)
#define ID_READERS (UINT64_MAX - 3) /* as holder */

/* As a key's CPU: it was given up for lack of room. */
#define CPU_OTHER UINT16_MAX

#define OTHER_LABEL "(other)"

/* Set in the id of a cgroup in a v1 hierarchy, which numbers its cgroups independently. */
#define ID_CGROUP_V1 (UINT64_C(1) << 62)

enum wait_flag {
	WAIT_SLEPT = 1 << 0,
	WAIT_ESTIMATED = 1 << 1,    /* no stack was taken; the key has that of similar waits */
	WAIT_UNCERTAIN = 1 << 2,    /* the holder is a guess */
	WAIT_AT_LEAST = 1 << 3,	    /* began before tracing did, so its length is a lower bound */
	WAIT_LOCK_UNKNOWN = 1 << 4, /* blocked, but not provably on a lock: outside all totals */
};

enum key_part {
	PART_LOCK,
	PART_TASK,
	PART_CGROUP,
	PART_STACK,
	PART_USER_STACK,
	PART_HOLDER,
	PART_HOLDER_CGROUP,
	PART_HOLDER_STACK,
	KEY_PARTS
};

struct wait_key {
	union {
		struct {
			uint64_t lock, task, cgroup;
			uint64_t stack, user_stack;
			uint64_t holder, holder_cgroup, holder_stack;
		};
		uint64_t parts[KEY_PARTS];
	};
	uint16_t cpu;
	uint8_t type;	 /* enum wait_type */
	uint8_t flags;	 /* enum wait_flag */
	uint8_t partial; /* a bit for each part that stands for several things; see
			  * model/data/detail.h
			  */
};

/* A zeroed tally is empty. */
struct tally {
	uint64_t count;		/* waits */
	uint64_t sum, min, max; /* of their whole lengths; meaningless while count is 0 */
	uint64_t time; /* waiting that passed within the period, whichever wait it was part of */
	uint64_t spin; /* the part of that time which burnt a CPU */
};

uint64_t wait_key_id(const struct wait_key *key);

/* The key that takes over from @key when there is no room for any of its names. */
struct wait_key wait_key_folded(const struct wait_key *key);

/* Whether anything about the key's waits was given up for lack of room. */
bool wait_key_lacks_detail(const struct wait_key *key);

static inline bool wait_key_is_partial(const struct wait_key *key, enum key_part part)
{
	return key->partial & 1U << part;
}

static inline void wait_key_set(struct wait_key *key, enum key_part part, uint64_t id, bool partial)
{
	key->parts[part] = id;
	key->partial = (uint8_t)((key->partial & ~(1U << part)) | (unsigned int)partial << part);
}

static inline bool id_is_fixed(uint64_t id)
{
	return id == ID_NONE || id >= ID_READERS;
}

static inline void tally_merge(struct tally *into, const struct tally *from)
{
	if (from->count) {
		if (!into->count || from->min < into->min)
			into->min = from->min;
		if (from->max > into->max)
			into->max = from->max;
	}
	into->count += from->count;
	into->sum += from->sum;
	into->time += from->time;
	into->spin += from->spin;
}

/* Counts one wait, but none of its time. */
static inline void tally_count(struct tally *tally, uint64_t length)
{
	tally_merge(tally,
		    &(struct tally){ .count = 1, .sum = length, .min = length, .max = length });
}

#endif
