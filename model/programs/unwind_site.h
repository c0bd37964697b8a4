/* SPDX-License-Identifier: MIT */
/*
 * Finds out whether an address can be a frame, and which rule leads from there to the caller. It
 * runs in a helper process.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_UNWIND_SITE_H
#define LOCKTOP_MODEL_PROGRAMS_UNWIND_SITE_H

#include "model/programs/unwind_step.h"

struct address_space;

struct unwound_frame {
	uint64_t pc;
	struct unwind_site site;
	bool is_return;
	bool is_jit;
	bool is_lasting; /* the site may be remembered, as nothing failed while it was looked up */
};

/* Describes the frame at the pc of @registers. */
struct unwound_frame unwind_site_find(struct address_space *space,
				      const struct unwind_registers *registers);

#endif
