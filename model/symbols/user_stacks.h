/* SPDX-License-Identifier: MIT */
/*
 * Resolves the frames of user stacks to function names. A helper process does the work, since
 * reading a process's mappings takes its mmap_lock, and reading its files can take any other lock.
 * Once the helper is started, only the poller's thread calls this.
 */
#ifndef LOCKTOP_MODEL_SYMBOLS_USER_STACKS_H
#define LOCKTOP_MODEL_SYMBOLS_USER_STACKS_H

#include "model/base/helper_process.h"
#include "model/data/name.h"

#define USER_FRAMES_MAX 128

struct user_stacks {
	struct helper_process helper;
	unsigned int pending; /* requests that have no reply yet */
};

int user_stacks_start(struct user_stacks *stacks);
void user_stacks_stop(struct user_stacks *stacks);

/* Returns the frames as hexadecimal addresses, in text that the caller frees, or NULL. */
char *user_stacks_as_hex(const uint64_t *frames, size_t count);

/* Requests the names of a stack. The request is dropped if the helper's socket is full. */
void user_stacks_ask(struct user_stacks *stacks, uint64_t id, uint32_t pid, const uint64_t *frames,
		     size_t count);

/* Waits until @deadline for a resolved stack, whose text lasts until the next call. */
bool user_stacks_receive(struct user_stacks *stacks, struct name *stack, uint64_t deadline);

#endif
