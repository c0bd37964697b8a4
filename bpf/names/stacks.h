/* SPDX-License-Identifier: MIT */
/*
 * Turns the stacks that the kernel programs send into text, and keeps those that are in use.
 */
#ifndef LOCKTOP_BPF_NAMES_STACKS_H
#define LOCKTOP_BPF_NAMES_STACKS_H

#include "bpf/core/wait_maps.h"
#include "model/symbols/frames.h"
#include "model/symbols/user_stacks.h"

struct stack_names {
	struct tracer *tracer;
	struct user_stacks *users; /* or NULL */
	struct name_table known;
	unsigned int depth;
	uint64_t module_changes; /* that the symbols reflect */
};

void stack_names_configure(struct stack_names *names);
void stack_names_start(struct stack_names *names, struct machine *machine);
void stack_names_free(struct stack_names *names);

/* Takes in what has been sent. Call it once in each generation. */
int stack_names_read(struct stack_names *names, struct wait_maps *maps);

/* Names a stack that came some other way. Returns its id, or ID_NONE. */
uint64_t stack_names_add(struct stack_names *names, const uint64_t *frames, size_t count,
			 enum frames_source source);

/* The stack, which is kept for a while longer, or NULL. */
const struct name *stack_names_use(struct stack_names *names, uint64_t id);

#endif
