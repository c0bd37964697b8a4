/* SPDX-License-Identifier: MIT */
/*
 * Takes the kernel stack on which a hook runs. Unwinding it would be most of a wait's cost, so a
 * stack that is proven to be an earlier one is not unwound again.
 */
#ifndef LOCKTOP_BPF_PROGS_CORE_OWN_STACK_H
#define LOCKTOP_BPF_PROGS_CORE_OWN_STACK_H

#include "bpf/progs/core/known_stacks.h"
#include "bpf/progs/core/stacks.h"

/* Reads the stack's memory from the address @from on. Returns false where that is of no use. */
int own_stack_read(struct hook_state *hook, uint64_t from, uint64_t hint);

/*
 * Returns the stack's id, or ID_NONE. @context is the program's own argument, which lies on that
 * stack. @hint spreads the known stacks over their table, and should follow from the code's path.
 */
static __always_inline uint64_t own_stack_take(void *context, struct hook_state *hook,
					       uint64_t hint)
{
	bool has_memory = own_stack_read(hook, as_number((uint64_t)context), hint);
	uint64_t id = has_memory ? known_stacks_find(hook) : ID_NONE;
	long bytes;

	if (id != ID_NONE)
		return id;
	bytes = bpf_get_stack(context, hook->stacks.frames, stack_bytes(), 0);
	id = stack_intern(hook, bytes, 0, 0);
	if (has_memory)
		known_stacks_learn(hook, id, (uint32_t)bytes / sizeof(uint64_t));
	return id;
}

#endif
