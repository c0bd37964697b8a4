/* SPDX-License-Identifier: MIT */
/*
 * Tells a thread that waits for a lock from one that is idle, which look alike to the kernel. The
 * rules would rather miss a lock than invent one. They read a process's files and memory, and so
 * run in a helper process.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_LOCK_RULES_H
#define LOCKTOP_MODEL_PROGRAMS_LOCK_RULES_H

#include "model/programs/futex_site.h"

struct lock_verdict lock_rules_judge(struct address_space *space, const struct futex_call *call);

/* Whether the process has a runtime whose locks are made of conditions or semaphores. */
bool lock_rules_has_runtime(struct address_space *space);

/*
 * Returns how many leading frames of a whole stack belong to the locking library, so that the next
 * is the caller. It serves stacks that wait and stacks that unlock, and leaves at least one frame.
 */
size_t lock_rules_library_frames(struct address_space *space, const uint64_t *frames, size_t count);

#endif
