/* SPDX-License-Identifier: MIT */
/*
 * Unwinds user stacks by the programs' .eh_frame, and by frame pointers through JIT code. It runs
 * in a helper process.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_UNWIND_H
#define LOCKTOP_MODEL_PROGRAMS_UNWIND_H

#include <stddef.h>

#include "model/programs/unwind_site.h"

/* The frames from the innermost outwards. Only the last can be one whose site is no frame. */
struct unwound_stack {
	uint32_t count;
	bool whole; /* the last frame is the thread's outermost */
	struct unwound_frame frames[UNWIND_FRAMES_MAX];
};

/* Bytes that were copied from a stack, with zeros for those that could not be read. */
struct stack_copy {
	uint64_t start;
	const void *bytes;
	size_t size;
};

void unwind_copy(struct address_space *space, const struct unwind_registers *registers,
		 const struct stack_copy *copy, struct unwound_stack *stack);

/* Reads the process's own memory, so the result is right only if the thread slept throughout. */
void unwind_sleeper(struct address_space *space, const struct unwind_registers *registers,
		    struct unwound_stack *stack);

/* Copies the addresses of the real frames of @stack, and returns their number. */
uint32_t unwound_addresses(const struct unwound_stack *stack, uint64_t *frames, uint32_t room);

static inline size_t unwound_bytes(uint32_t count)
{
	return offsetof(struct unwound_stack, frames) + count * sizeof(struct unwound_frame);
}

/* The reader's handler. It takes an unwind_request, and gives the used part of an unwound_stack. */
size_t unwind_serve(struct address_space *space, const void *payload, size_t size, void *reply);

#endif
