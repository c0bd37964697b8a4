/* SPDX-License-Identifier: MIT */
/*
 * Finds, claims and ends slots. bpf/progs/shared/slot.h describes them. Sources use these functions
 * through bpf/progs/core/wait.h where they can.
 */
#ifndef LOCKTOP_BPF_PROGS_CORE_SLOTS_H
#define LOCKTOP_BPF_PROGS_CORE_SLOTS_H

#include "bpf/progs/core/maps.h"

#define SLOT_NONE (-1)

static __always_inline struct slot_bucket *slot_bucket_of(int index)
{
	return array_at(&buckets, (uint32_t)index / BUCKET_SLOTS);
}

/* Returns NULL for SLOT_NONE. */
static __always_inline struct slot *slot_by_index(int index)
{
	struct slot_bucket *bucket = slot_bucket_of(index);

	return bucket ? &bucket->slots[within((uint64_t)index, BUCKET_SLOTS)] : NULL;
}

static __always_inline bool slot_spares_in_use(void)
{
	return unlikely(READ_ONCE(shared_state.spare_claims) !=
			READ_ONCE(shared_state.spares_free_at));
}

/* How many of a thread's choices of bucket can hold one of its waits now. */
static __always_inline uint32_t slot_choices_in_use(void)
{
	return slot_spares_in_use() ? BUCKET_CHOICES : 1;
}

/* The types of wait whose holders are sampled, and the marks of the buckets that have some. */
extern const volatile type_set sampled_types;
extern uint64_t bucket_marks[MARK_WORDS];

static __always_inline uint64_t *slot_marks_word(uint32_t word)
{
	return &bucket_marks[within(word, MARK_WORDS)];
}

/* In a storm the mark is nearly always there, so the CPUs only read its cache line. */
static __always_inline void slot_mark_bucket(int index)
{
	uint32_t bucket = (uint32_t)index / BUCKET_SLOTS;
	uint64_t *word = slot_marks_word(bucket / MARKS_PER_WORD);

	if (unlikely(!(READ_ONCE(*word) & bucket_mark(bucket))))
		__sync_fetch_and_or(word, bucket_mark(bucket));
}

/*
 * Marks a slot at a position in [@first, @last) as busy, and returns that position or SLOT_NONE.
 * If the slot still held a wait that had ended, that wait is added to a row.
 */
int slot_claim(struct hook_state *hook, struct slot_bucket *bucket, uint32_t first, uint32_t last);

/* The position of the slot that is in the open @state, or SLOT_NONE. */
int slot_find(const struct slot_bucket *bucket, uint64_t state);

/* Frees the open slots in [@first, @last), whose end was missed, and counts them as lost. */
int slot_abandon(struct hook_state *hook, struct slot_bucket *bucket, uint32_t first,
		 uint32_t last);

/* Like slot_claim() and slot_find(), but in all of a thread's buckets. These return an index. */
int slot_claim_for_thread(struct hook_state *hook, uint32_t thread);
int slot_find_for_thread(uint64_t state);

/* The index of an open wait of @thread that has one of @types and not @flags, or SLOT_NONE. */
int slot_find_open(uint32_t thread, type_set types, uint32_t flags);

/* Ends the wait in the open @state at the time @now. Returns false if it is not in @bucket. */
static __always_inline bool slot_end(struct slot_bucket *bucket, uint64_t state, uint64_t now)
{
	if (!bucket)
		return false;
#pragma unroll
	for (int at = 0; at < BUCKET_SLOTS; at++) {
		if (bucket->states[at] == state) {
			WRITE_ONCE(bucket->states[at], now);
			return true;
		}
	}
	return false;
}

/* The same in all of the thread's buckets. */
int slot_end_for_thread(uint64_t state, uint64_t now);

#endif
