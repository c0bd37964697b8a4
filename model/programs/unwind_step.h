/* SPDX-License-Identifier: MIT */
/*
 * One step from a frame to its caller's. The BPF programs and the helper process both take it from
 * here, so that a stack has the same frames whichever of them unwinds it. It uses no libc.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_UNWIND_STEP_H
#define LOCKTOP_MODEL_PROGRAMS_UNWIND_STEP_H

#include <stdbool.h>
#include <stdint.h>

#include "model/base/hash.h"
#include "model/programs/unwind_rule.h"

#define UNWIND_FRAMES_MAX 108

/* A larger frame is taken for a sign that the frame pointer holds something else. */
#define UNWIND_FRAME_BYTES_MAX (16 << 20)

enum unwind_machine {
	UNWIND_OTHER_MACHINE, /* such as a 32-bit task, of which only the pc is used */
	UNWIND_X86_64,
	UNWIND_ARM64,
};

struct unwind_registers {
	uint64_t pc, sp, fp;
	uint64_t link;	    /* arm64's x30, which is known only where pc is no return address */
	uint64_t code_mask; /* clears the signature in a return address */
	uint32_t machine;   /* enum unwind_machine */
	uint32_t is_return; /* whether pc is a return address */
};

/* What a helper process is asked to unwind. The bytes of a copy follow it. */
struct unwind_request {
	struct unwind_registers registers;
	uint64_t is_copy; /* or else the stack is read from the process */
	uint64_t start;	  /* the address of the first byte */
};

/* What is known about one pc of a process. */
struct unwind_site {
	struct unwind_rule rule;
	uint32_t code;	   /* the unwind_code_hash() of the code for which the rule holds */
	uint32_t is_frame; /* false for an address to which no call can return */
};

/* The aligned block of code around a pc tells whether another library has taken its place. */
#define UNWIND_CODE_WORDS 8

static inline uint64_t unwind_code_start(const struct unwind_registers *registers)
{
	return (registers->pc - registers->is_return) & -(UNWIND_CODE_WORDS * sizeof(uint64_t));
}

static inline uint32_t unwind_code_hash(const uint64_t code[UNWIND_CODE_WORDS])
{
	uint64_t hash = HASH_SEED;

	for (int at = 0; at < UNWIND_CODE_WORDS; at++)
		hash = hash_add(hash, code[at]);
	return (uint32_t)hash;
}

/* Returns the word at @address of the stack, or 0 if it cannot be read. */
typedef uint64_t unwind_read(void *context, uint64_t address);

/* BPF cannot call through a pointer, so the functions that take one have to be inlined. */
#define UNWIND_INLINE static inline __attribute__((always_inline))

/* Where the kernel's signal frame has the interrupted registers, from the trampoline's sp. */
enum {
	X86_64_SIGNAL_FP = 120,
	X86_64_SIGNAL_SP = 160,
	X86_64_SIGNAL_PC = 168,
	ARM64_SIGNAL_FP = 544,
	ARM64_SIGNAL_LINK = 552,
	ARM64_SIGNAL_SP = 560,
	ARM64_SIGNAL_PC = 568,
};

UNWIND_INLINE bool unwind_signal_frame(struct unwind_registers *registers, unwind_read *read,
				       void *context)
{
	bool arm64 = registers->machine == UNWIND_ARM64;
	uint64_t frame = registers->sp;

	registers->fp = read(context, frame + (arm64 ? ARM64_SIGNAL_FP : X86_64_SIGNAL_FP));
	registers->sp = read(context, frame + (arm64 ? ARM64_SIGNAL_SP : X86_64_SIGNAL_SP));
	registers->pc = read(context, frame + (arm64 ? ARM64_SIGNAL_PC : X86_64_SIGNAL_PC));
	registers->link = arm64 ? read(context, frame + ARM64_SIGNAL_LINK) : 0;
	registers->is_return = false;
	return registers->pc && registers->sp;
}

/* Turns @registers into the caller's. Returns false, and spoils them, if those are not certain. */
UNWIND_INLINE bool unwind_step(struct unwind_registers *registers, const struct unwind_rule *rule,
			       unwind_read *read, void *context)
{
	uint64_t cfa, pc;

	if (rule->kind == UNWIND_SIGNAL)
		return unwind_signal_frame(registers, read, context);
	if (rule->kind != UNWIND_FROM_SP && rule->kind != UNWIND_FROM_FP)
		return false;
	cfa = (rule->kind == UNWIND_FROM_SP ? registers->sp : registers->fp) +
	      (uint64_t)rule->cfa_offset;
	/* A caller's frame lies higher. Only a function that has called nothing may have none. */
	if (cfa % sizeof(uint64_t) ||
	    cfa - registers->sp - registers->is_return > UNWIND_FRAME_BYTES_MAX)
		return false;

	pc = rule->return_place == UNWIND_ON_STACK ?
		     read(context, cfa + (uint64_t)rule->return_offset) :
		     registers->link;
	if (rule->fp_place == UNWIND_ON_STACK)
		registers->fp = read(context, cfa + (uint64_t)rule->fp_offset);
	else if (rule->fp_place == UNWIND_LOST)
		registers->fp = 0;
	registers->pc = pc & registers->code_mask;
	registers->sp = cfa;
	registers->link = 0;
	registers->is_return = true;
	return registers->pc != 0;
}

#endif
