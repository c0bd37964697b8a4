// SPDX-License-Identifier: MIT
#include "bpf/progs/core/stacks.h"

/*
 * The budget is for one CPU and one generation, which lasts about a tenth of a second. Up to
 * SPINS_ALL_UNWOUND spins all get a stack. After a generation with more, the period is set to give
 * about STACKS_TARGET. If spins are more frequent than expected, it doubles every STACKS_STEP.
 */
#define SPINS_ALL_UNWOUND 64
#define STACKS_TARGET 40
#define STACKS_STEP 16
#define PERIOD_MAX 65536

/* A stack weighs this much for each skipped spin, plus 1 so that no stack weighs nothing. */
#define WEIGHT_UNIT 64

const volatile uint32_t stack_frames;
const volatile bool all_stacks, user_stacks, unwinds_users;

__noinline uint32_t stack_budget_draw(struct hook_state *hook)
{
	struct stack_budget *budget;
	uint32_t period;

	if (!hook || all_stacks)
		return 1;
	budget = &hook->budget;
	if (budget->generation != hook->generation) {
		bool busy = budget->generation + 1 == hook->generation &&
			    budget->spins > SPINS_ALL_UNWOUND;

		budget->period = busy ? budget->spins / STACKS_TARGET : 1;
		budget->generation = hook->generation;
		budget->random += bpf_get_prandom_u32();
		budget->spins = budget->taken = 0;
	}
	budget->spins++;
	period = budget->period < PERIOD_MAX ? budget->period : PERIOD_MAX;

	/* Draw at random, since a fixed stride can fall into step with a program's loop. */
	budget->random = budget->random * 6364136223846793005 + 1442695040888963407;
	if ((budget->random >> 32) * period >> 32)
		return 0;
	if (++budget->taken >= SPINS_ALL_UNWOUND && budget->taken % STACKS_STEP == 0)
		budget->period = period * 2;
	return (period - 1) * WEIGHT_UNIT + 1;
}

__noinline uint64_t stack_hash(const struct stack_ring *ring, uint32_t count, uint64_t hash)
{
	for (uint32_t at = 0; ring && at < STACK_FRAMES_MAX && at < stack_frames && at < count;
	     at++)
		hash = hash_add(hash, ring->frames[at]);
	return hash;
}

__noinline int stack_send(struct stack_ring *ring, uint32_t count, uint64_t id, uint64_t header)
{
	uint64_t head;

	if (!ring)
		return false;
	head = ring->head;
	if (head + STACK_HEADER_WORDS + count - READ_ONCE(ring->tail) > STACK_RING_WORDS)
		return false;
	ring->words[within(head++, STACK_RING_WORDS)] = id;
	ring->words[within(head++, STACK_RING_WORDS)] = header;
	for (uint32_t at = 0; at < STACK_FRAMES_MAX && at < stack_frames && at < count; at++)
		ring->words[within(head++, STACK_RING_WORDS)] = ring->frames[at];
	WRITE_ORDERED(ring->head, head);
	return true;
}

__noinline uint64_t stack_intern(struct hook_state *hook, int64_t bytes, uint64_t seed,
				 uint64_t header)
{
	uint32_t count = (uint32_t)bytes / sizeof(uint64_t);
	uint64_t id, *seen, mark;

	if (!hook || bytes <= 0)
		return ID_NONE;
	id = stack_hash(&hook->stacks, count, HASH_SEED ^ seed ^ header);
	seen = &hook->stacks.seen[within(id, STACKS_SEEN)];
	mark = stack_mark(id, hook->generation);
	if (*seen == mark)
		return id;
	if (!stack_send(&hook->stacks, count, id, header | count))
		return ID_NONE;
	*seen = mark;
	return id;
}
