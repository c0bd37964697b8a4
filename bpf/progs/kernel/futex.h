/* SPDX-License-Identifier: MIT */
/*
 * Reads a task's futex system call from its saved registers, so that no system call needs a hook.
 * Programs in 32-bit mode have other numbers for their calls, and are left out. All of this needs
 * can_read.
 */
#ifndef LOCKTOP_BPF_PROGS_KERNEL_FUTEX_H
#define LOCKTOP_BPF_PROGS_KERNEL_FUTEX_H

#include "bpf/progs/kernel/task.h"
#include "bpf/progs/shared/futex_wait.h"

#define X86_CALL_FUTEX 202
#define X86_CALL_RESTART 219
#define ARM64_CALL_FUTEX 98
#define ARM64_CALL_RESTART 128
#define CALL_FUTEX_WAKE 454
#define CALL_FUTEX_WAIT 455

struct pt_regs___futex {
	unsigned long orig_ax, ax, di, si, dx, r10, ip, sp; /* of x86-64 */
	unsigned long orig_x0, regs[31], pc;		    /* of arm64, which also has sp */
	int syscallno;
} RELOCATED;

/* A quick test of a task whose type the verifier knows. futex_read_call() has the last word. */
static __always_inline bool futex_may_be_called(void *task)
{
	struct pt_regs___futex *registers = (void *)bpf_task_pt_regs(task);
	bool x86 = bpf_core_field_exists(registers->orig_ax);
	uint32_t call = x86 ? (uint32_t)registers->orig_ax : (uint32_t)registers->syscallno;

	return call == (x86 ? X86_CALL_FUTEX : ARM64_CALL_FUTEX) ||
	       call == (x86 ? X86_CALL_RESTART : ARM64_CALL_RESTART) || call == CALL_FUTEX_WAIT;
}

/*
 * Returns whether the task at @address is in a futex system call, and its @arguments. The newer
 * calls futex_wait and futex_wake are given as the operations that they stand for.
 */
int futex_read_call(uint64_t address, struct futex_arguments *arguments);

/* The same for the current task, which is much quicker. */
int futex_read_own_call(struct futex_arguments *arguments);

/* Fills in @label for the futex on which the task at @address sleeps. */
int futex_describe(struct lock_label *label, uint64_t address,
		   const struct futex_arguments *arguments);

#endif
