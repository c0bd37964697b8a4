/* SPDX-License-Identifier: MIT */
/*
 * Memory for the JSON values of one line. jansson makes an allocation for every number, which would
 * otherwise take a third of the time that reading takes. Private to model/record/.
 */
#ifndef LOCKTOP_MODEL_RECORD_SCRATCH_H
#define LOCKTOP_MODEL_RECORD_SCRATCH_H

#include <stddef.h>

struct scratch {
	size_t used;
	_Alignas(max_align_t) char bytes[1 << 18];
};

/* Call it before any thread uses jansson. Outside the two calls below, it changes nothing. */
void scratch_install(void);
/* Between these, the calling thread's values come from @scratch, and all must be released. */
void scratch_enter(struct scratch *scratch);
void scratch_leave(void);

#endif
