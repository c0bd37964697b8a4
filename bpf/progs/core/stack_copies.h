/* SPDX-License-Identifier: MIT */
/*
 * Copies the part of a user stack that a hook could not walk, within a budget, and wakes the
 * poller.
 */
#ifndef LOCKTOP_BPF_PROGS_CORE_STACK_COPIES_H
#define LOCKTOP_BPF_PROGS_CORE_STACK_COPIES_H

#include "bpf/progs/core/maps.h"
#include "bpf/progs/shared/user_stack.h"

/*
 * Copies the current task's stack from the frame of @registers on, along with the process instance
 * and the @count frames in the buffer of @ring. Returns a new id for it, or ID_NONE.
 */
uint64_t stack_copy_take(const struct stack_ring *ring, uint32_t count,
			 const struct unwind_registers *registers, uint64_t header);

#endif
