/* SPDX-License-Identifier: MIT */
/*
 * A wait's key says who waited for what, and a tally adds up the waits that have the same key. Both
 * are plain values, which any thread and the BPF programs use. A key holds only ids;
 * model/data/name.h has the names that they stand for.
 */
#ifndef LOCKTOP_MODEL_DATA_WAIT_H
#define LOCKTOP_MODEL_DATA_WAIT_H

#include <stdbool.h>
#include <stdint.h>

#include "model/data/wait_type.h"

/* Ids with a fixed meaning. They have no entry in a name table. */
#define ID_NONE UINT64_C(0)	    /* no stack, no cgroup, or an unknown holder */
#define ID_OTHER UINT64_MAX	    /* the real id was dropped for lack of room */
#define ID_IRQ (UINT64_MAX - 1)	    /* the task and cgroup of a wait in an interrupt */
#define ID_SOFTIRQ (UINT64_MAX - 2) /* the task and cgroup of a wait in a softirq */
#define ID_READERS (UINT64_MAX - 3) /* the holder of a lock that is held for reading */

/* The CPU of a key whose real CPU was dropped for lack of room. */
#define CPU_OTHER UINT16_MAX

#define OTHER_LABEL "(other)"

/* Set in the id of a cgroup in a v1 hierarchy, which numbers its cgroups independently. */
#define ID_CGROUP_V1 (UINT64_C(1) << 62)

/* A new flag also needs an entry in wait_flag_names. */
enum wait_flag {
	WAIT_SLEPT = 1 << 0,
	WAIT_ESTIMATED = 1 << 1, /* no stack was taken, so the key has the stack of similar waits */
	WAIT_UNCERTAIN = 1 << 2, /* the holder is a guess */
	WAIT_AT_LEAST = 1 << 3,	 /* the wait began before tracing, so its length is a lower bound */
	WAIT_LOCK_UNKNOWN = 1 << 4, /* the task may not be waiting for a lock; no total counts it */
	WAIT_POLLED = 1 << 5,	    /* the wait is a run of refused tries for a file lock */
	WAIT_SAMPLED = 1 << 6, /* only some of the spins were timed, so the tally is an estimate */
};

/* What recordings call each flag, from the lowest bit up. NULL ends the list. */
extern const char *const wait_flag_names[];

/*
 * The one description of a key's parts, which are the ids in it. The columns are: the part's index;
 * its member in struct wait_key, which is also its name in recordings; the kind of name that its id
 * stands for; and its id after wait_key_folded().
 */
#define FOR_EACH_KEY_PART(PART)                                       \
	PART(PART_LOCK, lock, NAME_LOCK, ID_OTHER)                    \
	PART(PART_TASK, task, NAME_TASK, ID_OTHER)                    \
	PART(PART_CGROUP, cgroup, NAME_CGROUP, ID_OTHER)              \
	PART(PART_STACK, stack, NAME_STACK, ID_OTHER)                 \
	PART(PART_USER_STACK, user_stack, NAME_STACK, ID_NONE)        \
	PART(PART_HOLDER, holder, NAME_TASK, ID_OTHER)                \
	PART(PART_HOLDER_CGROUP, holder_cgroup, NAME_CGROUP, ID_NONE) \
	PART(PART_HOLDER_STACK, holder_stack, NAME_STACK, ID_NONE)

#define KEY_PART_INDEX(index, member, kind, folded) index,
#define KEY_PART_MEMBER(index, member, kind, folded) uint64_t member;
#define KEY_PART_NAME(index, member, kind, folded) #member,
#define KEY_PART_KIND(index, member, kind, folded) kind,
#define KEY_PART_FOLDED(index, member, kind, folded) folded,

enum key_part {
	FOR_EACH_KEY_PART(KEY_PART_INDEX) KEY_PARTS
};

struct wait_key {
	union {
		struct {
			FOR_EACH_KEY_PART(KEY_PART_MEMBER)
		};
		uint64_t parts[KEY_PARTS];
	};
	uint16_t cpu;
	uint8_t type;	 /* enum wait_type */
	uint8_t flags;	 /* enum wait_flag */
	uint8_t partial; /* a bit for each part whose name is partial; see struct name */
};

_Static_assert(KEY_PARTS <= 8, "wait_key.partial has too few bits");

/* A zeroed tally is empty. */
struct tally {
	uint64_t count;		/* the number of waits */
	uint64_t sum, min, max; /* of the waits' whole lengths; meaningless while count is 0 */
	uint64_t time;		/* the waiting within the period, including that of open waits */
	uint64_t spin;		/* the part of that time that was spent on a CPU */
};

/* A hash that is used in place of the key. */
uint64_t wait_key_id(const struct wait_key *key);

/* The key that replaces @key when there is no room for any of its names. */
struct wait_key wait_key_folded(const struct wait_key *key);

/* True if a part or the CPU of @key was dropped or made partial for lack of room. */
bool wait_key_lacks_detail(const struct wait_key *key);

static inline enum wait_class wait_key_class(const struct wait_key *key)
{
	return wait_types[key->type].class;
}

/* A kernel or user lock is known by its name. Other waits go by their object and type. */
static inline bool wait_class_names_locks(enum wait_class class)
{
	return class == CLASS_KERNEL || class == CLASS_USER;
}

static inline bool wait_key_names_lock(const struct wait_key *key)
{
	return wait_class_names_locks(wait_key_class(key));
}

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

static inline uint64_t tally_sleep(const struct tally *tally)
{
	return tally->time - tally->spin;
}

/* A bin's middle, or the average of estimated waits, can lie beyond the real extremes. */
static inline uint64_t tally_clamp(const struct tally *tally, uint64_t length)
{
	return length < tally->min ? tally->min : length > tally->max ? tally->max : length;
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

/* Counts @count waits of @length. The caller adds to the time and the spin. */
static inline void tally_count_many(struct tally *tally, uint64_t length, uint64_t count)
{
	tally_merge(tally,
		    &(struct tally){
			    .count = count, .sum = length * count, .min = length, .max = length });
}

static inline void tally_count(struct tally *tally, uint64_t length)
{
	tally_count_many(tally, length, 1);
}

#endif
