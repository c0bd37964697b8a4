/* SPDX-License-Identifier: MIT */
/*
 * A slot holds one wait, from its beginning until it has been counted. bpf/README.md has the states
 * of a slot and who may change them.
 *
 * Ending a wait only stores the time in its slot. A later hook that wants the slot adds the wait to
 * a row, provided that the wait began in the current generation. Every other wait stays in its slot
 * until the poller takes it, so exactly one side counts each wait.
 */
#ifndef LOCKTOP_BPF_PROGS_SHARED_SLOT_H
#define LOCKTOP_BPF_PROGS_SHARED_SLOT_H

#include "bpf/progs/shared/labels.h"

/*
 * A slot's state is one word: SLOT_FREE, SLOT_BUSY while the slot is being written, the time at
 * which its wait ended, or an open state. An open state is SLOT_OPEN plus all that the event which
 * ends the wait will know: the thread, the source and the low bits of the address.
 */
#define SLOT_FREE UINT64_C(0)
#define SLOT_BUSY (UINT64_C(1) << 62)
#define SLOT_OPEN (UINT64_C(1) << 63)
#define SLOT_SOURCE_SHIFT 37
#define SLOT_THREAD_SHIFT 40
#define THREAD_IDS (UINT32_C(1) << 22)

/* The scheduler's hooks set this bit if the task may have been woken before its slot was open. */
#define SLOT_MAYBE_WOKEN 1

_Static_assert(WAIT_SOURCES <= 1 << (SLOT_THREAD_SHIFT - SLOT_SOURCE_SHIFT), "too many sources");

static inline uint64_t slot_open_state(enum wait_source source, uint32_t thread, uint64_t address)
{
	return SLOT_OPEN | (uint64_t)thread << SLOT_THREAD_SHIFT |
	       (uint64_t)source << SLOT_SOURCE_SHIFT |
	       (address & ((UINT64_C(1) << SLOT_SOURCE_SHIFT) - 1));
}

static inline uint32_t slot_thread(uint64_t open_state)
{
	return (uint32_t)(open_state >> SLOT_THREAD_SHIFT) & (THREAD_IDS - 1);
}

/* Whether @state is that of an open wait of @thread. */
static inline bool slot_is_open_for(uint64_t state, uint32_t thread)
{
	return state >> SLOT_THREAD_SHIFT == (SLOT_OPEN >> SLOT_THREAD_SHIFT | thread);
}

static inline bool slot_has_ended(uint64_t state)
{
	return state != SLOT_FREE && state < SLOT_BUSY;
}

struct slot {
	uint64_t start;
	uint64_t spin;	     /* see slot_spin_at() */
	uint64_t generation; /* in which the wait began */
	union {
		uint64_t last_try;	 /* for a file lock, of a wait that polls or was resumed */
		uint64_t woken;		 /* for a user-space lock: the time of the wake-up, or 0 */
		struct {		 /* for a kernel lock; see bpf/progs/locks/turns.bpf.c */
			uint32_t sleeps; /* the task's count as the wait began */
			uint16_t switches; /* likewise, of sleeps and preemptions */
			bool strayed;	   /* it left its CPU before it joined the queue */
		};
	};
	uint32_t weight;    /* of its stack, which grows with the spins that got no stack */
	bool ignored;	    /* the wait is not counted, and has a slot only to absorb its events */
	bool began_untimed; /* with WAIT_SAMPLED: it got its slot only as it ended */
	union {
		uint16_t longest_gap;  /* between two tries of a wait that polls, in milliseconds */
		uint16_t switch_count; /* for a user-space lock: the task's, as it fell asleep */
		uint16_t stands_for;   /* with WAIT_SAMPLED; see slot_scale() */
	};
	struct wait_labels labels;
};

/*
 * How long a wait had spun by @time. While a wait spins, its @spin is negative: the earlier
 * spinning minus the time at which this spin began. That spares the end hook an update.
 */
static inline uint64_t slot_spin_at(uint64_t spin, uint64_t time)
{
	return (int64_t)spin < 0 ? spin + time : spin;
}

/* A spin that was drawn stands for others only if it is shorter than this many nanoseconds. */
#define SHORT_SPIN 50000

/* How many waits one of this @length counts as; see bpf/progs/locks/spin_sample.bpf.c. */
static inline uint32_t slot_scale(const struct slot *slot, uint64_t length)
{
	if (!(slot->labels.key.flags & WAIT_SAMPLED))
		return 1;
	return length < SHORT_SPIN || slot->began_untimed ? slot->stands_for : 1;
}

/* The most nanoseconds between two tries of a wait that polls. apt, for one, tries every second. */
#define POLL_GAP_MAX UINT64_C(2500000000)
#define POLL_GAP_UNIT UINT64_C(1000000)

/* Whether the wait polls, and had stopped by @time. It then ended at its last try. */
static inline bool slot_gave_up(const struct slot *slot, uint64_t time)
{
	return slot->labels.key.flags & WAIT_POLLED && time > slot->last_try + POLL_GAP_MAX;
}

/* Notes a try at @time, by a wait that polls and has not given up. */
static inline void slot_note_try(struct slot *slot, uint64_t time)
{
	uint16_t gap = (uint16_t)((time - slot->last_try) / POLL_GAP_UNIT + 1);

	if (gap > slot->longest_gap)
		slot->longest_gap = gap;
	slot->last_try = time;
}

/* Whether the wait polls, and has probably stopped by @time. Many programs double their gaps. */
static inline bool slot_is_overdue(const struct slot *slot, uint64_t time)
{
	return slot->labels.key.flags & WAIT_POLLED &&
	       time > slot->last_try + 2 * POLL_GAP_UNIT * slot->longest_gap;
}

/* A slot's index is the number of its bucket times BUCKET_SLOTS, plus its position there. */
#define BUCKET_SLOTS 16

struct slot_bucket {
	uint64_t states[BUCKET_SLOTS];
	struct slot slots[BUCKET_SLOTS];
} CACHE_ALIGNED;

/*
 * The array of buckets has three parts. Each CPU has a bucket for the types that never sleep. Any
 * other wait can move between CPUs, and goes to the primary bucket of its thread. If that bucket is
 * full, the wait goes to one of a few spare buckets that the thread's id hashes to.
 */
struct bucket_counts {
	uint32_t cpus;	    /* those that are traced, which can be fewer than the possible ones */
	uint32_t primaries; /* a power of two */
	uint32_t spares;
};

#define BUCKET_CHOICES 9

/* The number of one of the buckets that @thread may use. Choice 0 is its primary bucket. */
static inline uint32_t bucket_choice(const volatile struct bucket_counts *counts, uint32_t thread,
				     uint32_t choice)
{
	uint64_t hash;

	if (!choice)
		return counts->cpus + (thread & (counts->primaries - 1));
	hash = hash_add(hash_add(HASH_SEED, thread), choice);
	return counts->cpus + counts->primaries + (uint32_t)((hash >> 32) * counts->spares >> 32);
}

/*
 * A bitmap has a mark for each bucket that may hold an open wait for the holder sampler. The hook
 * that begins such a wait sets the mark, and a tick that finds none there takes it away.
 */
#define MARKS_PER_WORD 64
#define MARK_WORDS 8192

static inline uint64_t bucket_mark(uint32_t bucket)
{
	return UINT64_C(1) << bucket % MARKS_PER_WORD;
}

/* What all CPUs have in common. It changes seldom, except in a pile-up. */
struct shared_state {
	uint64_t generation; /* the poller adds 1 before each drain */

	/*
	 * Spare buckets are searched only while these two differ. Each claim of a spare slot adds 1
	 * to the first. The poller copies that to the second when it finds all spare slots free.
	 */
	uint64_t spare_claims, spares_free_at;

	uint64_t lost_sleepers; /* waits that found all of their thread's buckets full */
	uint64_t untraced_cpu;	/* one that missed a wait for lack of a hook state, or 0 */
} CACHE_ALIGNED;

#endif
