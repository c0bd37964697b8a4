/* SPDX-License-Identifier: MIT */
/*
 * Turns the return addresses of a kernel stack into the text of a NAME_STACK.
 */
#ifndef LOCKTOP_MODEL_SYMBOLS_FRAMES_H
#define LOCKTOP_MODEL_SYMBOLS_FRAMES_H

#include "model/symbols/symbols.h"

/* Frames that tracing and locking code may take up above the caller. */
#define FRAMES_OVERHEAD 10

/* Stands for the caller where the symbols do not tell which frame that is. */
#define FRAMES_NO_SYMBOLS "(no symbols)"

enum frames_source {
	FRAMES_OF_HOOK,	  /* starts at the first frame above the tracing and locking code */
	FRAMES_OF_WAITER, /* a sleeping waiter's or holder's, likewise */
	FRAMES_OF_TASK,	  /* all of them */
	FRAMES_OF_SAMPLE, /* all of them, without offsets */
};

/* Up to @depth frames, in memory that the caller frees, or NULL on ENOMEM. */
char *frames_describe(const struct symbols *symbols, const uint64_t *addresses, size_t count,
		      enum frames_source source, size_t depth);

/* Whether a sample that finds a function of this name stands for time spent on locking. */
bool frames_is_lock_work(const char *function);

#endif
