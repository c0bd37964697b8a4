/* SPDX-License-Identifier: MIT */
/*
 * Recognizes the few sequences of x86-64 and arm64 code that the unwinder needs.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_UNWIND_CODE_H
#define LOCKTOP_MODEL_PROGRAMS_UNWIND_CODE_H

#include "model/programs/unwind_step.h"

#define UNWIND_CALL_BYTES 8
#define UNWIND_TRAMPOLINE_BYTES 9
#define UNWIND_PROLOGUE_BYTES 12

/* Whether @code can end with a call. */
bool unwind_code_calls(enum unwind_machine machine, const uint8_t code[UNWIND_CALL_BYTES]);

/* Whether @code makes the system call rt_sigreturn. */
bool unwind_code_ends_signal(enum unwind_machine machine,
			     const uint8_t code[UNWIND_TRAMPOLINE_BYTES]);

/* The rule for the calls of a function that begins with @code, if that sets a frame pointer. */
struct unwind_rule unwind_code_prologue(enum unwind_machine machine,
					const uint8_t code[UNWIND_PROLOGUE_BYTES]);

/* The rule for a frame pointer that lies @bytes below the CFA, and points to the caller's. */
struct unwind_rule unwind_code_frame_rule(int bytes);

#endif
