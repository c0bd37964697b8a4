/* SPDX-License-Identifier: MIT */
/*
 * What the BPF programs need to find the file, device or socket that a blocked task waits for.
 */
#ifndef LOCKTOP_BPF_PROGS_SHARED_SLEEP_OBJECT_H
#define LOCKTOP_BPF_PROGS_SHARED_SLEEP_OBJECT_H

#include <stdint.h>

#define FILE_CALLS_MAX 512

struct sleep_layout {
	uint32_t stack_pointer; /* the offset of the saved one in a task_struct, or 0 if unknown */

	/* The addresses of the functions that tell the kinds of entries in wait queues apart. */
	uint64_t wake_page, wake_bit, wake_plain;

	/* A bit for each system call that works on one file, which is its first argument. */
	uint8_t file_calls[FILE_CALLS_MAX / 8];
};

#endif
