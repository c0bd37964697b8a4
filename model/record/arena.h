/* SPDX-License-Identifier: MIT */
/*
 * An arena allocator for JSON values that are all freed together. jansson allocates memory for
 * every number, and with malloc() that takes a third of the time of reading a recording. Each
 * parsing thread has its own arena. Private to model/record/.
 */
#ifndef LOCKTOP_MODEL_RECORD_ARENA_H
#define LOCKTOP_MODEL_RECORD_ARENA_H

#include <stdbool.h>

#include "model/base/array.h"

/* A zeroed arena is empty. */
struct arena {
	ARRAY(char *) blocks;
	size_t used;	/* bytes of the last block */
	bool exhausted; /* malloc() failed; jansson may give a wrong value or a syntax error */
};

/* Sets jansson's allocator. Call it before any thread uses jansson. */
void arena_install(void);

/*
 * Between these calls, the calling thread's values come from @arena, and need no json_decref().
 * At other times they come from malloc().
 */
void arena_enter(struct arena *arena);
void arena_leave(void);

/* Frees all values, but keeps one block for reuse. */
void arena_clear(struct arena *arena);
void arena_free(struct arena *arena);

#endif
