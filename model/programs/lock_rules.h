/* SPDX-License-Identifier: MIT */
/*
 * Tells a thread that waits for a lock from one that is idle, which look alike to the kernel. The
 * rules would rather miss a lock than invent one. They read a process's files and memory, and so
 * run in a helper process.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_LOCK_RULES_H
#define LOCKTOP_MODEL_PROGRAMS_LOCK_RULES_H

#include <stddef.h>

#include "model/programs/lock_verdict.h"

struct address_space;

/* One sleep in the futex system call. It may have ended by the time that it is judged. */
struct futex_call {
	uint64_t address;
	uint32_t operation; /* with its flags */
	uint32_t expected;
	/* The address after the system call's instruction, then return addresses. */
	uint64_t frames[SITE_FRAMES];
	uint32_t frame_count;
};

struct lock_verdict lock_rules_judge(struct address_space *space, const struct futex_call *call);

/*
 * Returns how many leading frames of a whole stack belong to the locking library, so that the next
 * is the caller. It serves stacks that wait and stacks that unlock, and leaves at least one frame.
 */
size_t lock_rules_library_frames(struct address_space *space, const uint64_t *frames, size_t count);

#endif
