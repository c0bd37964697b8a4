/* SPDX-License-Identifier: MIT */
/*
 * Takes the current task's user stack, which needs no frame pointers. A hook walks it by the rules
 * that the poller has taught it. Where it lacks a rule, it copies the rest of the stack for a
 * helper process, whose answer teaches the rules for the next time.
 *
 * Call these in task context, from at most three frames deep. They take no lock, and use about 300
 * bytes of BPF stack. bpf/names/unwinding.h is the poller's side.
 */
#ifndef LOCKTOP_BPF_PROGS_CORE_USER_STACKS_H
#define LOCKTOP_BPF_PROGS_CORE_USER_STACKS_H

#include "bpf/progs/core/maps.h"
#include "bpf/progs/shared/user_stack.h"

/*
 * Returns the id of the stack, or ID_NONE if the task has none or it cannot be sent. @pid is that
 * of the task's label. A walked stack's id follows from its frames, and each copy has a new one.
 * With the @hook of user locks, the stack's name leaves out the frames of the locking library.
 */
uint64_t user_stack_take(struct hook_state *hook, uint32_t pid);

/* The same, but gives ID_NONE for a stack that is cut only because its rules have yet to come. */
static __always_inline uint64_t user_stack_take_uncut(struct hook_state *hook, uint32_t pid)
{
	uint64_t id = user_stack_take(hook, pid);

	return hook->stacks.lacked_rule ? ID_NONE : id;
}

/*
 * Returns the user_site_id() of the stack's first @frames frames, or ID_NONE while a rule for them
 * is missing, which user_stack_take() cures. This sends and copies nothing, and needs no hook
 * state.
 */
uint64_t user_stack_site(uint32_t frames);

/*
 * Reads the registers with which the task at @address entered the kernel. Returns false if it has
 * no user stack. This needs can_read.
 */
int user_registers_of(uint64_t address, struct unwind_registers *registers);

#endif
