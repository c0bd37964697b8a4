/* SPDX-License-Identifier: MIT */
/*
 * The reader's requests about a thread that is asleep on a futex. The handlers run in a helper
 * process, and their answers hold only if the thread has slept throughout.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_FUTEX_SLEEPER_H
#define LOCKTOP_MODEL_PROGRAMS_FUTEX_SLEEPER_H

#include "model/programs/lock_rules.h"
#include "model/programs/unwind_step.h"

/* READ_SLEEPER takes this. */
struct futex_sleeper {
	uint64_t address;
	uint32_t operation, expected;
	struct unwind_registers registers;
};

/* Its reply. An empty one says that no sleep of the process on an unlikely value can be a lock. */
struct sleeper_lock {
	struct lock_verdict verdict; /* of USER_LOCK_NONE unless the thread waits for a lock */
	uint64_t address;	     /* of the lock, or 0 if that is unknown */
	uint32_t frame_count;
	uint32_t whole; /* nonzero if the last frame is the outermost */
	uint64_t frames[UNWIND_FRAMES_MAX];
};

size_t futex_sleeper_judge(struct address_space *space, const void *payload, size_t size,
			   void *reply);

/* READ_OWNER takes the address of an owner field. Its reply is the 32-bit id there, or is empty. */
size_t futex_sleeper_read_owner(struct address_space *space, const void *payload, size_t size,
				void *reply);

#endif
