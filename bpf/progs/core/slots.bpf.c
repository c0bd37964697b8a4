// SPDX-License-Identifier: MIT
#include "bpf/progs/core/slots.h"

#include "bpf/progs/core/rows.h"

typeof(hook_states) hook_states SEC(".maps");
typeof(buckets) buckets SEC(".maps");

const volatile struct bucket_counts bucket_counts;
struct shared_state shared_state;

__noinline int slot_claim(struct hook_state *hook, struct slot_bucket *bucket, uint32_t first,
			  uint32_t last)
{
	if (!hook || !bucket)
		return SLOT_NONE;
	for (uint32_t step = 0; step < BUCKET_SLOTS && first + step < last; step++) {
		uint64_t at = within(first + step, BUCKET_SLOTS),
			 state = READ_ONCE(bucket->states[at]);
		struct slot *slot = &bucket->slots[at];

		if (state >= SLOT_BUSY ||
		    (state != SLOT_FREE && slot->generation != hook->generation))
			continue;
		if (__sync_val_compare_and_swap(&bucket->states[at], state, SLOT_BUSY) != state)
			continue;
		if (state != SLOT_FREE && !slot->ignored)
			rows_add(hook, slot, state);
		return (int)at;
	}
	return SLOT_NONE;
}

__noinline int slot_find(const struct slot_bucket *bucket, uint64_t state)
{
	if (!bucket)
		return SLOT_NONE;
#pragma unroll
	for (int at = 0; at < BUCKET_SLOTS; at++)
		if (bucket->states[at] == state)
			return at;
	return SLOT_NONE;
}

__noinline int slot_abandon(struct hook_state *hook, struct slot_bucket *bucket, uint32_t first,
			    uint32_t last)
{
	if (!hook || !bucket)
		return 0;
	for (uint32_t step = 0; step < BUCKET_SLOTS && first + step < last; step++) {
		uint64_t *state = &bucket->states[within(first + step, BUCKET_SLOTS)];
		uint64_t seen = READ_ONCE(*state);

		if (unlikely(seen & SLOT_OPEN) &&
		    __sync_val_compare_and_swap(state, seen, SLOT_FREE) == seen)
			hook->lost_waits++;
	}
	return 0;
}

__noinline int slot_claim_for_thread(struct hook_state *hook, uint32_t thread)
{
	for (uint32_t choice = 0; choice < BUCKET_CHOICES; choice++) {
		uint32_t bucket = bucket_choice(&bucket_counts, thread, choice);
		int at = slot_claim(hook, array_at(&buckets, bucket), 0, BUCKET_SLOTS);

		if (at == SLOT_NONE)
			continue;
		if (choice)
			__sync_fetch_and_add(&shared_state.spare_claims, 1);
		return (int)bucket * BUCKET_SLOTS + at;
	}
	return SLOT_NONE;
}

__noinline int slot_find_for_thread(uint64_t state)
{
	for (uint32_t choice = 0, choices = slot_choices_in_use(); choice < choices; choice++) {
		uint32_t bucket = bucket_choice(&bucket_counts, slot_thread(state), choice);
		int at = slot_find(array_at(&buckets, bucket), state);

		if (at != SLOT_NONE)
			return (int)bucket * BUCKET_SLOTS + at;
	}
	return SLOT_NONE;
}

/* This is a function of its own, so that the verifier follows its loop only once. */
__noinline int slot_find_open_in(const struct slot_bucket *bucket, uint32_t thread, type_set types,
				 uint32_t flags)
{
	for (int at = 0; bucket && at < BUCKET_SLOTS; at++) {
		const struct wait_key *key = &bucket->slots[at].labels.key;

		if (unlikely(slot_is_open_for(bucket->states[at], thread)) &&
		    type_set_has(types, key->type) && !(key->flags & flags))
			return at;
	}
	return SLOT_NONE;
}

__noinline int slot_find_open(uint32_t thread, type_set types, uint32_t flags)
{
	for (uint32_t choice = 0, choices = slot_choices_in_use(); choice < choices; choice++) {
		uint32_t bucket = bucket_choice(&bucket_counts, thread, choice);
		int at = slot_find_open_in(array_at(&buckets, bucket), thread, types, flags);

		if (at != SLOT_NONE)
			return (int)bucket * BUCKET_SLOTS + at;
	}
	return SLOT_NONE;
}

__noinline int slot_end_for_thread(uint64_t state, uint64_t now)
{
	int index = slot_find_for_thread(state);
	struct slot_bucket *bucket = slot_bucket_of(index);

	if (bucket)
		WRITE_ONCE(bucket->states[within((uint64_t)index, BUCKET_SLOTS)], now);
	return 0;
}
