/* SPDX-License-Identifier: MIT */
/*
 * Turns the return addresses of a kernel stack into the text of a NAME_STACK.
 */
#ifndef LOCKTOP_MODEL_NAMES_FRAMES_H
#define LOCKTOP_MODEL_NAMES_FRAMES_H

#include <stddef.h>

#include "model/names/symbols.h"

/* Frames that tracing and locking code may take up above the caller. */
#define FRAMES_OVERHEAD 12

enum frames_start {
	FRAMES_FROM_CALLER, /* the first frame above the tracing and locking code */
	FRAMES_FROM_TOP,    /* all but the tracing code */
};

/* Up to @depth frames, in memory that the caller frees. It is "" if none is left, NULL on ENOMEM.
 */
char *frames_describe(const struct symbols *symbols, const uint64_t *addresses, size_t count,
		      enum frames_start start, size_t depth);

/* Whether @address is in code that takes a lock or waits for one. */
bool frames_in_lock_code(const struct symbols *symbols, uint64_t address);

#endif
