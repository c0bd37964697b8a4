// SPDX-License-Identifier: MIT
#include "bpf/progs/core/slots.h"

#include "bpf/progs/core/rows.h"

typeof(cpu_states) cpu_states SEC(".maps");
typeof(buckets) buckets SEC(".maps");

const volatile struct bucket_counts bucket_counts;
struct shared_state shared_state;

const volatile uint32_t lock_sizes[BUCKET_SLOTS];

_Static_assert(WAIT_TYPES <= BUCKET_SLOTS, "lock_sizes is too short");

__noinline int slot_claim(struct cpu_state *cpu, struct slot_bucket *bucket, uint32_t first,
			  uint32_t last)
{
	if (!cpu || !bucket)
		return SLOT_NONE;
	for (uint32_t step = 0; step < BUCKET_SLOTS && first + step < last; step++) {
		uint64_t at = within(first + step, BUCKET_SLOTS),
			 state = READ_ONCE(bucket->states[at]);
		struct slot *slot = &bucket->slots[at];

		if (state >= SLOT_BUSY ||
		    (state != SLOT_FREE && slot->generation != cpu->generation))
			continue;
		if (__sync_val_compare_and_swap(&bucket->states[at], state, SLOT_BUSY) != state)
			continue;
		if (state != SLOT_FREE && !slot->inner)
			rows_add(cpu, slot, state);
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

/* Within the loop below, these tests would give the verifier half a million steps to follow. */
__noinline int slot_contains(const struct slot_bucket *bucket, uint32_t at, uint64_t address,
			     uint32_t first, uint32_t last)
{
	const struct wait_labels *outer;

	if (!bucket || at < first || at >= last)
		return false;
	outer = &bucket->slots[within(at, BUCKET_SLOTS)].labels;
	return address - outer->lock.address < lock_sizes[within(outer->key.type, BUCKET_SLOTS)];
}

__noinline int slot_surrounds(const struct slot_bucket *bucket, uint64_t state, uint64_t address,
			      uint32_t first, uint32_t last)
{
	if (!bucket)
		return false;
	for (uint32_t at = 0; at < BUCKET_SLOTS; at++)
		if (unlikely(slot_same_thread(bucket->states[at], state)) &&
		    slot_contains(bucket, at, address, first, last))
			return true;
	return false;
}

__noinline int slot_abandon(struct cpu_state *cpu, struct slot_bucket *bucket, uint32_t first,
			    uint32_t last)
{
	if (!cpu || !bucket)
		return 0;
	for (uint32_t step = 0; step < BUCKET_SLOTS && first + step < last; step++) {
		uint64_t *state = &bucket->states[within(first + step, BUCKET_SLOTS)];
		uint64_t seen = READ_ONCE(*state);

		if (unlikely(seen & SLOT_OPEN) &&
		    __sync_val_compare_and_swap(state, seen, SLOT_FREE) == seen)
			cpu->lost_waits++;
	}
	return 0;
}

__noinline int sleeper_claim(struct cpu_state *cpu, uint32_t thread)
{
	for (uint32_t choice = 0; choice < BUCKET_CHOICES; choice++) {
		uint32_t bucket = bucket_choice(&bucket_counts, thread, choice);
		int at = slot_claim(cpu, array_at(&buckets, bucket), 0, BUCKET_SLOTS);

		if (at == SLOT_NONE)
			continue;
		if (choice)
			__sync_fetch_and_add(&shared_state.spare_claims, 1);
		return (int)bucket * BUCKET_SLOTS + at;
	}
	return SLOT_NONE;
}

__noinline int sleeper_find(uint64_t state)
{
	for (uint32_t choice = 0, choices = bucket_choices_in_use(); choice < choices; choice++) {
		uint32_t bucket = bucket_choice(&bucket_counts, slot_thread(state), choice);
		int at = slot_find(array_at(&buckets, bucket), state);

		if (at != SLOT_NONE)
			return (int)bucket * BUCKET_SLOTS + at;
	}
	return SLOT_NONE;
}

__noinline int sleeper_surrounds(uint64_t state, uint64_t address)
{
	for (uint32_t choice = 0, choices = bucket_choices_in_use(); choice < choices; choice++) {
		uint32_t bucket = bucket_choice(&bucket_counts, slot_thread(state), choice);

		if (slot_surrounds(array_at(&buckets, bucket), state, address, 0, BUCKET_SLOTS))
			return true;
	}
	return false;
}
