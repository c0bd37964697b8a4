/* SPDX-License-Identifier: MIT */
/*
 * Names the frames of applications. A helper process does that, since reading a process's mappings
 * takes its mmap_lock, and reading its files can take any other.
 */
#ifndef LOCKTOP_MODEL_SYMBOLS_USER_STACKS_H
#define LOCKTOP_MODEL_SYMBOLS_USER_STACKS_H

#include "model/base/helper_process.h"
#include "model/data/name.h"

#define USER_FRAMES_MAX 128

struct user_stacks {
	struct helper_process helper;
	unsigned int pending;
};

int user_stacks_start(struct user_stacks *stacks);
void user_stacks_stop(struct user_stacks *stacks);

/* The frames as bare addresses, in memory that the caller frees, or NULL. */
char *user_stacks_bare(const uint64_t *frames, size_t count);

/* Asks for the names, if the helper process has room for the question. */
void user_stacks_ask(struct user_stacks *stacks, uint64_t id, uint32_t pid, const uint64_t *frames,
		     size_t count);

/* Sets the next answer in @stack, whose text lasts until the next call. It waits up to @deadline.
 */
bool user_stacks_receive(struct user_stacks *stacks, struct name *stack, uint64_t deadline);

#endif
