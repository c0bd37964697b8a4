/* SPDX-License-Identifier: MIT */
/*
 * How to get from the frame of one instruction to its caller's frame. The BPF programs include this
 * too, so it uses no libc. A zeroed rule is unknown.
 *
 * The CFA, or canonical frame address, is the caller's stack pointer. The frame pointer is rbp on
 * x86-64 and x29 on arm64, whatever the code uses that register for.
 *
 * On arm64, any return address may carry a signature in its upper bits. Rules do not say which do,
 * since clearing those bits does no harm to the others: always clear them.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_UNWIND_RULE_H
#define LOCKTOP_MODEL_PROGRAMS_UNWIND_RULE_H

#include <linux/types.h>

enum unwind_kind {
	UNWIND_UNKNOWN,	  /* there is no rule, or it needs more than this struct can say */
	UNWIND_FROM_SP,	  /* the CFA is the stack pointer plus cfa_offset */
	UNWIND_FROM_FP,	  /* the CFA is the frame pointer plus cfa_offset */
	UNWIND_OUTERMOST, /* there is no caller, so the stack is whole */
	UNWIND_SIGNAL,	  /* a signal handler returns here, to the kernel's signal frame */
};

/* Where the caller's value of a register is. */
enum unwind_place {
	UNWIND_LOST,
	UNWIND_IN_REGISTER, /* unchanged; for a return address, in arm64's link register */
	UNWIND_ON_STACK,    /* at the CFA plus its offset */
};

/* Only the kinds that give a CFA have other fields, and their return address is never lost. */
struct unwind_rule {
	__s32 cfa_offset;
	__s32 fp_offset;
	__s32 return_offset;
	__u8 kind;	   /* enum unwind_kind */
	__u8 fp_place;	   /* enum unwind_place */
	__u8 return_place; /* enum unwind_place */
	__u8 padding;
};

#endif
