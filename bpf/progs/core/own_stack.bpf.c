// SPDX-License-Identifier: MIT
#include "bpf/progs/core/own_stack.h"

/* A hook that is further than this from the end of its task's stack may be on an interrupt's. */
#define TASK_STACK_BYTES 8192

struct pt_regs___own_stack {
	unsigned long orig_ax; /* of x86-64: the number of the system call */
} RELOCATED;

/* Only x86-64 gains from this. arm64 follows frame pointers, and may sign its return addresses. */
__noinline int own_stack_read(struct hook_state *hook, uint64_t from, uint64_t hint)
{
	struct pt_regs___own_stack *registers =
		(void *)bpf_task_pt_regs(bpf_get_current_task_btf());
	uint64_t end = as_number((uint64_t)registers), bytes = end - from;
	struct stack_memory *memory;

	if (!can_read || !hook || !bpf_core_field_exists(registers->orig_ax) ||
	    bytes > TASK_STACK_BYTES)
		return false;
	hook->known.set = (uint32_t)(hash_add(hint, registers->orig_ax) >> 32);
	memory = &hook->known.memory;
	memory->size = bytes / sizeof(uint64_t);
	memory->outermost = read_word(end - sizeof(uint64_t));
	barrier_var(bytes);
	if (bytes > sizeof(memory->words))
		bytes = sizeof(memory->words);
	return !bpf_probe_read_kernel(memory->words, (uint32_t)bytes, (void *)from);
}
