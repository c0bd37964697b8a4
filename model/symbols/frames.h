/* SPDX-License-Identifier: MIT */
/*
 * Turns the return addresses of a kernel stack into text, one frame on each line. The caller is the
 * first frame that is neither tracing nor locking code. It runs on the thread that uses the
 * symbols.
 */
#ifndef LOCKTOP_MODEL_SYMBOLS_FRAMES_H
#define LOCKTOP_MODEL_SYMBOLS_FRAMES_H

#include "model/symbols/symbols.h"

/* The most frames that tracing and locking code may take up above the caller. */
#define FRAMES_OVERHEAD 10

/* This replaces the caller when missing symbols make it impossible to find. */
#define FRAMES_NO_SYMBOLS "(no symbols)"

enum frames_source {
	FRAMES_OF_HOOK,	     /* taken in a tracepoint: skip the tracing and locking code */
	FRAMES_OF_WAITER,    /* of a sleeping waiter or holder: skip the locking code */
	FRAMES_OF_FILE_LOCK, /* of a waiter for a file lock: skip the tracing and locking code */
	FRAMES_OF_SLEEPER,   /* of a blocked task: skip the code that only puts it to sleep */
	FRAMES_OF_TASK,	     /* of any other task: skip nothing */
	FRAMES_OF_SAMPLE,    /* taken by the CPU profiler: skip nothing, and omit offsets */
};

/* Returns the text of up to @depth frames, which the caller frees, or NULL without memory. */
char *frames_describe(const struct symbols *symbols, const uint64_t *addresses, size_t count,
		      enum frames_source source, size_t depth);

/*
 * Whether @function is among @names, which end with NULL. Its leading underscores and suffixes such
 * as ".isra.0" are ignored. A final '*' in a name is a wildcard.
 */
bool frames_is_one_of(const char *function, const char *const *names);

/* Rounds the @addresses of a sampled stack to their functions, so that such stacks add up. */
void frames_drop_offsets(const struct symbols *symbols, uint64_t *addresses, size_t count);

/* True if CPU time that the profiler finds in @function is time spent on locking. */
bool frames_is_lock_work(const char *function);

#endif
