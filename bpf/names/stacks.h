/* SPDX-License-Identifier: MIT */
/*
 * Turns the stacks that the BPF programs send into text, and keeps those that are in use. After the
 * start it runs on the poller's thread. It owns the names that it returns, which last until the
 * next call.
 */
#ifndef LOCKTOP_BPF_NAMES_STACKS_H
#define LOCKTOP_BPF_NAMES_STACKS_H

#include "bpf/core/wait_maps.h"
#include "bpf/names/unwinding.h"
#include "bpf/names/user_stacks.h"
#include "model/symbols/frames.h"

struct stack_names {
	struct tracer *tracer;
	struct user_stack_names users;
	struct unwinding unwinding;
	struct name_table known;
	unsigned int depth;
	uint64_t module_changes; /* the count of module loads and unloads at the last reload */
};

void stack_names_configure(struct stack_names *names);
int stack_names_start(struct stack_names *names, struct machine *machine);
void stack_names_free(struct stack_names *names);

/* Reads the stacks that the hooks have sent. Call it once in each generation. */
int stack_names_read(struct stack_names *names, struct wait_maps *maps);

/* Adds a stack that no hook sent. Returns its id, or ID_NONE. */
uint64_t stack_names_add(struct stack_names *names, const uint64_t *frames, size_t count,
			 enum frames_source source);

/* Names a user stack: by its addresses at first, and by functions once the reader has found them.
 */
int stack_names_add_user(struct stack_names *names, const struct user_stack *stack);

/* Returns the stack's name and marks it as used, or returns NULL if it is unknown. */
const struct name *stack_names_use(struct stack_names *names, uint64_t id);

/*
 * Gives a blocked task's wait the type that its stack shows, and drops an object that has nothing
 * to do with that type. Other waits stay as they are.
 */
void stack_names_classify(struct stack_names *names, struct wait_key *key);

#endif
