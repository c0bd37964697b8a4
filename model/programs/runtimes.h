/* SPDX-License-Identifier: MIT */
/*
 * The table of runtimes: programs that build their locks from conditions or semaphores, or whose
 * locks cannot be seen at all. It runs in a helper process.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_RUNTIMES_H
#define LOCKTOP_MODEL_PROGRAMS_RUNTIMES_H

#include "model/programs/futex_site.h"

/* Judges a sleep that is idle to the C library. */
struct lock_verdict runtimes_judge(const struct futex_site *site);

bool runtimes_is_locking_code(const struct site_frame *frame);

/* Whether the process has a runtime with a rule for its locks. */
bool runtimes_have_locks(struct address_space *space);

/* The reader's handler of READ_UNSEEN. It takes no request, and replies with an unseen_set. */
size_t runtimes_find_unseen(struct address_space *space, const void *request, size_t size,
			    void *reply);

#endif
