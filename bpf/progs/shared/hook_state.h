/* SPDX-License-Identifier: MIT */
/*
 * The tables that the contention hooks write and the poller reads. Both sides include this. All
 * are arrays that user space maps, so neither side takes a lock or makes a call to use them.
 *
 * A wait lives in a slot. The end hook only stores the time there. A later begin hook that wants
 * the slot adds the wait to a row, provided that the generation is still the one it began in.
 * Every other wait stays in its slot until the poller takes it, so each is counted by one side.
 */
#ifndef LOCKTOP_BPF_PROGS_SHARED_HOOK_STATE_H
#define LOCKTOP_BPF_PROGS_SHARED_HOOK_STATE_H

#include "bpf/progs/shared/labels.h"
#include "model/data/histogram_bin.h"

#define CACHE_ALIGNED __attribute__((aligned(64)))

/*
 * A slot's state is one word: free, the time at which its wait ended, or SLOT_OPEN with the thread
 * and the address that will end it. SLOT_BUSY marks a slot that is being written.
 */
#define SLOT_FREE UINT64_C(0)
#define SLOT_OPEN (UINT64_C(1) << 63)
#define SLOT_BUSY (UINT64_C(1) << 62)
#define SLOT_ADDRESS_BITS 40
#define THREAD_IDS (UINT32_C(1) << 22)

static inline uint64_t slot_open_state(uint32_t thread, uint64_t address)
{
	return SLOT_OPEN | (uint64_t)thread << SLOT_ADDRESS_BITS |
	       (address & ((UINT64_C(1) << SLOT_ADDRESS_BITS) - 1));
}

static inline bool slot_same_thread(uint64_t state, uint64_t other)
{
	return !((state ^ other) >> SLOT_ADDRESS_BITS);
}

static inline bool slot_has_ended(uint64_t state)
{
	return state != SLOT_FREE && state < SLOT_BUSY;
}

struct slot {
	uint64_t start;
	uint64_t spin; /* so far; while the wait spins, less the time at which it began to */
	uint64_t generation;
	uint32_t weight; /* how many spins without a stack this one's stack stands for */
	bool inner;	 /* part of another wait, or unwanted: only here to absorb its events */
	struct wait_labels labels;
};

static inline uint64_t slot_spin_at(uint64_t spin, uint64_t time)
{
	return (int64_t)spin < 0 ? spin + time : spin;
}

static inline uint32_t slot_thread(uint64_t state)
{
	return (uint32_t)(state >> SLOT_ADDRESS_BITS) & (THREAD_IDS - 1);
}

#define BUCKET_SLOTS 16

struct slot_bucket {
	uint64_t states[BUCKET_SLOTS];
	struct slot slots[BUCKET_SLOTS];
} CACHE_ALIGNED;

/*
 * The array of buckets has three parts. Each CPU has a bucket for spinlocks and rwlocks, whose
 * waiters cannot be preempted. Any other wait goes to the home bucket of its thread, and so does a
 * mutex's first spin, since it can end in a reschedule. If that bucket is full, the wait goes to
 * one of the few spare buckets that the thread's id hashes to.
 */
struct bucket_counts {
	uint32_t cpus;
	uint32_t primaries; /* a power of two */
	uint32_t spares;
};

#define BUCKET_CHOICES 9

/* The number of one of the buckets that @thread may use. Choice 0 is its home. */
static inline uint32_t bucket_choice(const volatile struct bucket_counts *counts, uint32_t thread,
				     uint32_t choice)
{
	uint64_t hash;

	if (!choice)
		return counts->cpus + (thread & (counts->primaries - 1));
	hash = hash_add(hash_add(HASH_SEED, thread), choice);
	return counts->cpus + counts->primaries + (uint32_t)((hash >> 32) * counts->spares >> 32);
}

/* What every begin hook reads. It changes seldom, except in a pile-up. */
struct shared_state {
	uint64_t generation; /* only the poller writes this */

	/*
	 * Spare buckets are searched only while these two differ. Whoever claims a spare slot adds
	 * 1 to the first, and the poller copies it to the second when it finds all of them free.
	 */
	uint64_t spare_claims, spares_free_at;

	uint64_t lost_sleepers; /* waits that found all of their thread's buckets full */
} CACHE_ALIGNED;

/* A row holds the waits of one key whose lengths lie in one band of the histogram. */
#define BAND_BINS 16

struct kernel_row {
	uint64_t id;
	struct tally tally;
	uint64_t max_at, weight;
	uint32_t band;
	uint32_t link; /* where the index points at this row */
	uint32_t bins[BAND_BINS];
	struct wait_labels labels;
} CACHE_ALIGNED;

/* Equal ids mean the same row. The two chains of hashes let the processor work on both at once. */
static inline uint64_t row_id(const struct wait_key *key, uint32_t band)
{
	uint64_t who = hash_add(hash_add(HASH_SEED, key->task), key->cgroup);
	uint64_t what = hash_add(hash_add(hash_add(HASH_SEED, 2), key->lock), key->stack);

	who = hash_add(hash_add(who, key->holder), key->holder_cgroup);
	what = hash_add(hash_add(what, key->user_stack),
			(uint64_t)band << 32 | (uint64_t)key->cpu << 16 | (uint64_t)key->type << 8 |
				key->flags);
	return hash_add(who, what);
}

/* The index has this many links for each row. A link is a row's number plus 1, or 0. */
#define LINKS_PER_ROW 4

/* Takes the waits that find no row. There is one for each type, and one for mutex spins. */
#define OVERFLOWS (WAIT_TYPES + 1)
#define OVERFLOW_MUTEX_SPIN WAIT_TYPES

struct overflow {
	struct tally tally;
	uint64_t max_at;
	uint32_t bins[BINS];
};

/* A CPU has two, for odd and for even generations. */
struct row_table {
	uint32_t rows;
	uint32_t overflowed;
	struct overflow overflows[OVERFLOWS];
} CACHE_ALIGNED;

#define STACK_FRAMES_MAX 112
#define STACK_RING_WORDS 8192
#define STACKS_SEEN 512
/* A stack that is in use is sent again after this many generations, so that others can be
 * forgotten. */
#define STACK_RESEND 128

/* A stack in the ring is its id, this word, and its frames. A user stack has a process. */
#define STACK_HEADER(frames, user, pid) ((uint64_t)(pid) << 32 | (uint64_t)(user) << 16 | (frames))
#define STACK_HEADER_WORDS 2
#define STACK_FRAME_COUNT(header) ((uint16_t)(header))
#define STACK_IS_USERS(header) ((header) >> 16 & 1)
#define STACK_PID(header) ((uint32_t)((header) >> 32))

struct stack_ring {
	uint64_t head;
	uint64_t tail; /* the poller's */
	uint64_t frames[STACK_FRAMES_MAX];
	uint64_t seen[STACKS_SEEN];
	uint64_t words[STACK_RING_WORDS];
};

struct stack_budget {
	uint64_t generation, random;
	uint32_t spins, taken; /* in that generation */
	uint32_t period;       /* one spin in this many gets a stack */
};

#define LOCK_CACHE_ENTRIES 128

/* What was last found out about an address. */
struct lock_cache_entry {
	struct lock_label label;
	uint64_t cache_pointer; /* where the page says which slab cache it belongs to */
	uint64_t generation;
};

struct cpu_state {
	uint64_t sequence;   /* odd while the begin hook runs */
	uint64_t generation; /* as that run saw it */
	uint64_t lost_waits, lost_stacks;
	uint64_t last_lost; /* the open state of the last sleeping wait that found no slot */
	uint64_t runqueue;  /* its address, or 0 */
	struct stack_budget budget;
	struct row_table tables[2];
	struct lock_cache_entry lock_cache[LOCK_CACHE_ENTRIES];
	struct stack_ring stacks;
} CACHE_ALIGNED;

#endif
