// SPDX-License-Identifier: MIT
#include "bpf/progs/core/known_stacks.h"

#include "bpf/progs/kernel/common.h"

/* Up to this many of the innermost frames are the hook's, and lie below the memory that it reads.
 */
#define HOOK_FRAMES 3

/* The digest includes the stack's mark, so a stack that is due to be sent again is unwound. */
__noinline uint64_t known_stack_digest(const struct hook_state *hook,
				       const struct known_stack *stack)
{
	const struct stack_memory *memory;
	uint64_t digest;

	if (!hook || !stack)
		return 0;
	memory = &hook->known.memory;
	digest = hash_pair(stack_mark(stack->id, hook->generation), memory->outermost);
	for (uint32_t at = 0; at < KNOWN_STACK_PLACES && at < stack->count; at++) {
		uint8_t place = stack->places[at];

		if (place >= memory->size)
			return 0;
		digest = hash_add(digest, memory->words[place]);
	}
	return digest;
}

static __always_inline struct known_stack *known_stacks_set(struct hook_state *hook)
{
	return hook->known.sets[hook->known.set % KNOWN_STACK_SETS];
}

__noinline uint64_t known_stacks_find(struct hook_state *hook)
{
	const struct known_stack *set;

	if (!hook)
		return ID_NONE;
	set = known_stacks_set(hook);
	for (int way = 0; way < KNOWN_STACK_WAYS; way++)
		if (set[way].digest && known_stack_digest(hook, &set[way]) == set[way].digest)
			return set[way].id;
	return ID_NONE;
}

/* Returns a bit for each of the hook's first @count frames that equals @word. */
__noinline uint64_t known_stack_frames_at(const struct hook_state *hook, uint32_t count,
					  uint64_t word)
{
	uint64_t found = 0;

	/* All kernel code lies within 4 GiB, which rules out most words at once. */
	if (!hook || (word ^ hook->stacks.frames[0]) >> 32)
		return 0;
	for (uint32_t at = 0; at < KNOWN_STACK_PLACES && at < count; at++) {
		uint64_t difference = hook->stacks.frames[at] ^ word;

		/* This tests for 0 without a branch, which would double the verifier's paths. */
		found |= (~difference & (difference - 1)) >> 63 << at;
	}
	return found;
}

/* Adds @place if it holds a frame, and returns the bits of those frames. */
__noinline uint64_t known_stack_try_place(const struct hook_state *hook, struct known_stack *stack,
					  uint32_t count, uint32_t place)
{
	uint64_t found, at;

	if (!hook || !stack || place >= hook->known.memory.size)
		return 0;
	found = known_stack_frames_at(hook, count, hook->known.memory.words[(uint8_t)place]);
	at = stack->count;
	barrier_var(at);
	if (found && at < KNOWN_STACK_PLACES)
		stack->places[at] = (uint8_t)place;
	/* A count of one too many says that a place did not fit. */
	if (found && at <= KNOWN_STACK_PLACES)
		stack->count++;
	return found;
}

/* Keeps those of the stack's places that hold a frame again. */
__noinline uint64_t known_stack_narrow(const struct hook_state *hook, struct known_stack *stack,
				       uint32_t count)
{
	uint64_t found = 0;
	uint8_t before;

	if (!stack)
		return 0;
	before = stack->count;
	stack->count = 0;
	for (uint32_t at = 0; at < KNOWN_STACK_PLACES && at < before; at++)
		found |= known_stack_try_place(hook, stack, count, stack->places[at]);
	return found;
}

/* Finds all places that hold a frame. */
__noinline uint64_t known_stack_search(const struct hook_state *hook, struct known_stack *stack,
				       uint32_t count)
{
	uint64_t found = 0;

	if (!hook || !stack)
		return 0;
	stack->count = 0;
	for (uint32_t place = 0; place < STACK_MEMORY_WORDS && place < hook->known.memory.size;
	     place++)
		found |= known_stack_try_place(hook, stack, count, place);
	return found;
}

__noinline int known_stacks_learn(struct hook_state *hook, uint64_t id, uint32_t count)
{
	struct known_stack *set, *stack;
	uint64_t found, way = 0;

	if (!hook || id == ID_NONE || count <= HOOK_FRAMES || count > KNOWN_STACK_PLACES)
		return 0;
	set = known_stacks_set(hook);
	while (way < KNOWN_STACK_WAYS && !(set[way].digest && set[way].id == id))
		way++;
	if (way < KNOWN_STACK_WAYS) {
		stack = &set[way];
		found = known_stack_narrow(hook, stack, count);
	} else if (hook->known.memory.size <= STACK_MEMORY_WORDS) {
		stack = &set[hook->known.victim++ % KNOWN_STACK_WAYS];
		found = known_stack_search(hook, stack, count);
	} else {
		return 0;
	}
	found |= known_stack_frames_at(hook, count, hook->known.memory.outermost) |
		 ((1 << HOOK_FRAMES) - 1);
	stack->id = id;
	/* A frame is missing if it has moved, or if a function tracer has replaced its address. */
	stack->digest = found == (UINT64_C(1) << count) - 1 && stack->count <= KNOWN_STACK_PLACES ?
				known_stack_digest(hook, stack) :
				0;
	return 0;
}
