/* SPDX-License-Identifier: MIT */
/*
 * Memory for JSON values that all go at once. jansson makes an allocation for every number, which
 * would otherwise take a third of the time that reading takes. Private to model/record/.
 */
#ifndef LOCKTOP_MODEL_RECORD_SCRATCH_H
#define LOCKTOP_MODEL_RECORD_SCRATCH_H

#include <stdbool.h>

#include "model/base/array.h"

/* A zeroed one is empty. */
struct scratch {
	ARRAY(char *) blocks;
	size_t used;	/* of the last block */
	bool exhausted; /* jansson may then return a wrong value, or blame its input */
};

/* Call it before any thread uses jansson. Outside the next two calls, it changes nothing. */
void scratch_install(void);
/* Between these, the calling thread's values come from @scratch, and need no json_decref(). */
void scratch_enter(struct scratch *scratch);
void scratch_leave(void);

/* Ends the life of all values. */
void scratch_clear(struct scratch *scratch);
void scratch_free(struct scratch *scratch);

#endif
