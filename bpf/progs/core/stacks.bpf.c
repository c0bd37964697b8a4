// SPDX-License-Identifier: MIT
#include "bpf/progs/core/stacks.h"

/* Up to this many short waits of one CPU and generation all get a stack. */
#define STACK_QUOTA 64

/* A stack weighs this much for each skipped spin, plus 1 so that no stack weighs nothing. */
#define WEIGHT_UNIT 64

const volatile uint32_t stack_frames;
const volatile bool all_stacks, user_stacks, unwinds_users;

__noinline uint32_t stack_budget_draw(struct hook_state *hook)
{
	uint32_t period;

	if (!hook || all_stacks)
		return 1;
	if (hook->stack_budget.generation != hook->generation)
		budget_renew(&hook->stack_budget, hook->generation, STACK_QUOTA,
			     bpf_get_prandom_u32());
	period = budget_draw(&hook->stack_budget, STACK_QUOTA);
	return period ? (period - 1) * WEIGHT_UNIT + 1 : 0;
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
