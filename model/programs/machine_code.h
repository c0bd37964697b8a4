/* SPDX-License-Identifier: MIT */
/*
 * Recognizes a few things in the x86-64 or arm64 code that leads up to a call or a system call. A
 * lock waits for a value that its code spells out, while a condition waits for whatever its counter
 * held, and that difference survives stripping. The code is untrusted. Any thread may call these.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_MACHINE_CODE_H
#define LOCKTOP_MODEL_PROGRAMS_MACHINE_CODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MACHINE_CODE_BYTES 72

/* Its last instruction is the call. For any other machine, or without bytes, nothing is found. */
struct machine_code {
	unsigned int machine; /* such as EM_X86_64 */
	size_t size;
	uint8_t bytes[MACHINE_CODE_BYTES];
};

/* Whether the constant @value is passed as the argument at @index, which is from 0 to 3. */
bool machine_code_passes(const struct machine_code *code, unsigned int index, uint16_t value);

/* Whether a word is swapped and its old value tested for 0, which is how a mutex is tried. */
bool machine_code_swaps(const struct machine_code *code);

/*
 * Whether the code goes on to the call after it has compared and swapped a word, which is how a
 * rwlock is told of a waiter. A mutex's first try is the opposite: it goes on only if that failed.
 */
bool machine_code_compares_and_swaps(const struct machine_code *code);

/* Whether this is the C library's syscall(), which moves each argument down by one register. */
bool machine_code_is_syscall_function(const struct machine_code *code);

#endif
