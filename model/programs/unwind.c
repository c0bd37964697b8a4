// SPDX-License-Identifier: MIT
#include "model/programs/unwind.h"

#include <string.h>

#include "model/programs/address_space.h"

static uint64_t read_copy(void *context, uint64_t address)
{
	const struct stack_copy *copy = context;
	uint64_t offset = address - copy->start, word = 0;

	if (offset < copy->size && copy->size - offset >= sizeof(word))
		memcpy(&word, (const char *)copy->bytes + offset, sizeof(word));
	return word;
}

static uint64_t read_process(void *space, uint64_t address)
{
	uint64_t word;

	return address_space_read(space, address, &word, sizeof(word)) ? word : 0;
}

static void unwind(struct address_space *space, struct unwind_registers registers,
		   unwind_read *read, void *context, struct unwound_stack *stack)
{
	stack->count = 0;
	stack->whole = false;
	while (stack->count < UNWIND_FRAMES_MAX) {
		struct unwound_frame *frame = &stack->frames[stack->count];

		*frame = unwind_site_find(space, &registers);
		/* The first pc comes from the kernel, so it is a frame whatever is there. */
		if (!stack->count && !frame->is_return && !frame->site.is_frame) {
			frame->site.is_frame = true;
			frame->is_lasting = false;
		}
		if (!frame->site.is_frame && frame->is_lasting && stack->count &&
		    frame[-1].is_jit) {
			/* That code keeps no frame pointer, so it would mislead every later walk.
			 */
			frame[-1].site.rule = (struct unwind_rule){ 0 };
			return;
		}
		stack->count++;
		stack->whole = frame->site.rule.kind == UNWIND_OUTERMOST;
		if (!unwind_step(&registers, &frame->site.rule, read, context))
			return;
	}
}

void unwind_copy(struct address_space *space, const struct unwind_registers *registers,
		 const struct stack_copy *copy, struct unwound_stack *stack)
{
	struct stack_copy context = *copy;

	unwind(space, *registers, read_copy, &context, stack);
}

void unwind_sleeper(struct address_space *space, const struct unwind_registers *registers,
		    struct unwound_stack *stack)
{
	unwind(space, *registers, read_process, space, stack);
}

uint32_t unwound_addresses(const struct unwound_stack *stack, uint64_t *frames, uint32_t room)
{
	uint32_t count = 0;

	for (; count < stack->count && count < room && stack->frames[count].site.is_frame; count++)
		frames[count] = stack->frames[count].pc;
	return count;
}

size_t unwind_serve(struct address_space *space, const void *payload, size_t size, void *reply)
{
	const struct unwind_request *request = payload;
	struct unwound_stack *stack = reply;

	if (size < sizeof(*request))
		return 0;
	if (request->is_copy)
		unwind_copy(space, &request->registers,
			    &(struct stack_copy){ request->start, request + 1,
						  size - sizeof(*request) },
			    stack);
	else
		unwind_sleeper(space, &request->registers, stack);
	return unwound_bytes(stack->count);
}
