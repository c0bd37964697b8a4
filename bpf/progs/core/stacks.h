/* SPDX-License-Identifier: MIT */
/*
 * Takes stacks within a budget, and sends each new one to the poller.
 */
#ifndef LOCKTOP_BPF_PROGS_CORE_STACKS_H
#define LOCKTOP_BPF_PROGS_CORE_STACKS_H

#include "bpf/progs/core/maps.h"

extern const volatile uint32_t stack_frames;
extern const volatile bool user_stacks;

/* Draws whether this wait gets a stack. Returns that stack's weight, or 0 for no stack. */
uint32_t stack_budget_draw(struct hook_state *hook);

/*
 * Returns the id of the @bytes of frames in the hook's buffer, or ID_NONE if they cannot be sent.
 * A user stack needs its process's instance id and pid, and a kernel stack has 0 for both.
 */
uint64_t stack_intern(struct hook_state *hook, int64_t bytes, uint64_t process, uint32_t pid);

/* The number of bytes to ask bpf_get_stack() for. */
static __always_inline uint32_t stack_bytes(void)
{
	uint32_t frames = stack_frames;

	return (frames < STACK_FRAMES_MAX ? frames : STACK_FRAMES_MAX) * sizeof(uint64_t);
}

#endif
