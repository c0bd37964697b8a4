// SPDX-License-Identifier: MIT
/*
 * Unwinds made-up stacks in the fuzzer's own address space. Random words would hardly ever be
 * addresses, so a word's lowest bits can place it in the stack or in the code.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "model/base/clock.h"
#include "model/programs/address_space.h"
#include "model/programs/unwind.h"
#include "tests/fuzz/input.h"

#define STACK_START 0x7000000

static struct address_space *space;

static uint64_t in_code(uint64_t word)
{
	size_t count, at = (uint8_t)word;
	const struct space_mapping *mappings = address_space_mappings(space, &count);

	while (!mappings[at % count].executable)
		at++;
	at %= count;
	return mappings[at].start + (word >> 8) % (mappings[at].end - mappings[at].start);
}

static uint64_t place(uint64_t word)
{
	if (word % 4 == 1)
		return in_code(word / 4);
	return word % 4 == 2 ? STACK_START + word / 4 % 16384 : word;
}

/* Whatever the stack holds, only addresses of code may come out as frames after the first. */
static void check(const struct unwound_stack *stack)
{
	uint64_t frames[UNWIND_FRAMES_MAX];
	uint32_t count = unwound_addresses(stack, frames, UNWIND_FRAMES_MAX);
	struct location location;

	if (!count || count + 1 < stack->count)
		abort();
	for (uint32_t at = 1; at < count; at++)
		if (!address_space_locate(space, frames[at] - stack->frames[at].is_return,
					  &location) ||
		    !location.mapping->executable)
			abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	static struct unwound_stack stack;
	struct unwind_request *request;
	uint64_t *words;

	if (!space) {
		if (address_space_open(&space, (uint32_t)getpid()))
			abort();
		address_space_refresh(space, clock_now());
	}
	if (size < sizeof(*request))
		return 0;
	request = memcpy(words = malloc(size), bytes, size);
	for (size_t at = 0; at < size / sizeof(*words); at++)
		words[at] = place(words[at]);
	request->registers.machine = bytes[0] & 0x80 ? UNWIND_ARM64 : UNWIND_X86_64;
	request->registers.is_return = false;
	request->registers.code_mask = UINT64_MAX;
	request->is_copy = true;
	request->start = STACK_START;
	if (unwind_serve(space, request, size, &stack) != unwound_bytes(stack.count))
		abort();
	check(&stack);
	free(words);
	return 0;
}
