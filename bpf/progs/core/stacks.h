/* SPDX-License-Identifier: MIT */
/*
 * Takes stacks within a budget, and sends each new one to the poller.
 */
#ifndef LOCKTOP_BPF_PROGS_CORE_STACKS_H
#define LOCKTOP_BPF_PROGS_CORE_STACKS_H

#include "bpf/progs/core/maps.h"

extern const volatile uint32_t stack_frames;
extern const volatile bool user_stacks;

/* 0 if this spin is to get no stack, or else the weight that its stack has. */
uint32_t stack_budget_draw(struct cpu_state *cpu);

/* The id of the @bytes of frames that were just taken, or ID_NONE. @process tells user stacks
 * apart. */
uint64_t stack_intern(struct cpu_state *cpu, int64_t bytes, uint64_t process, uint32_t pid);

/* The number of bytes to ask bpf_get_stack() for. */
static __always_inline uint32_t stack_bytes(void)
{
	uint32_t frames = stack_frames;

	return (frames < STACK_FRAMES_MAX ? frames : STACK_FRAMES_MAX) * sizeof(uint64_t);
}

#endif
