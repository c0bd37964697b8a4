/* SPDX-License-Identifier: MIT */
/*
 * Takes stacks within a budget, and sends each new one to the poller.
 */
#ifndef LOCKTOP_BPF_PROGS_CORE_STACKS_H
#define LOCKTOP_BPF_PROGS_CORE_STACKS_H

#include "bpf/progs/core/maps.h"

extern const volatile uint32_t stack_frames;
extern const volatile bool user_stacks;	  /* the waits of every class get a user stack */
extern const volatile bool unwinds_users; /* the waits of some class do */

/* Draws whether this wait gets a stack. Returns that stack's weight, or 0 for no stack. */
uint32_t stack_budget_draw(struct hook_state *hook);

/*
 * Returns the id of the @bytes of frames in the hook's buffer, or ID_NONE if they cannot be sent.
 * For a kernel stack, the @seed of the id and the rest of the @header are 0.
 */
uint64_t stack_intern(struct hook_state *hook, int64_t bytes, uint64_t seed, uint64_t header);

/* The number of bytes to ask bpf_get_stack() for. */
static __always_inline uint32_t stack_bytes(void)
{
	uint32_t frames = stack_frames;

	return (frames < STACK_FRAMES_MAX ? frames : STACK_FRAMES_MAX) * sizeof(uint64_t);
}

#endif
