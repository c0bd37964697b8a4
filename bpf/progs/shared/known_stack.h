/* SPDX-License-Identifier: MIT */
/*
 * Recognizes a kernel stack that was unwound before, by the return addresses in its memory.
 *
 * A return address fixes the size of the frame above it, and so the place of the next one. If all
 * those places, counted from the hook's own frame, hold what they held before, the unwinder would
 * find the same frames.
 *
 * The unwinder does not tell the places, and a stack's memory also has stale copies of return
 * addresses. So every word that equals a frame counts as a place, which surely includes the real
 * ones. A stale copy can only make the check fail, and the next unwind then drops its place.
 *
 * A system call leaves a gap of random size below its outermost return address. That word is
 * therefore taken from the end of the stack instead.
 */
#ifndef LOCKTOP_BPF_PROGS_SHARED_KNOWN_STACK_H
#define LOCKTOP_BPF_PROGS_SHARED_KNOWN_STACK_H

#include <stdint.h>

#define STACK_MEMORY_WORDS 256
#define KNOWN_STACK_PLACES 47

struct stack_memory {
	uint64_t size;	    /* in words. Only the first STACK_MEMORY_WORDS are here */
	uint64_t outermost; /* the last word */
	uint64_t words[STACK_MEMORY_WORDS];
};

struct known_stack {
	uint64_t id;
	uint64_t digest; /* of the words at the places, or 0 if the entry is unused */
	uint8_t count;
	uint8_t places[KNOWN_STACK_PLACES];
};

#define KNOWN_STACK_SETS 32
#define KNOWN_STACK_WAYS 4

struct known_stacks {
	struct known_stack sets[KNOWN_STACK_SETS][KNOWN_STACK_WAYS];
	uint32_t set;	 /* of the stack in @memory */
	uint32_t victim; /* counts the entries that were replaced */
	struct stack_memory memory;
} __attribute__((aligned(64)));

#endif
