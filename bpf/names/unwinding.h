/* SPDX-License-Identifier: MIT */
/*
 * Knows the frames behind the id of each user stack. It has a helper process unwind the stacks that
 * the hooks copied, and teaches the hooks the rules that this took. After the start it runs on the
 * poller's thread. The stacks that it returns are its own, and last until the next drain.
 */
#ifndef LOCKTOP_BPF_NAMES_UNWINDING_H
#define LOCKTOP_BPF_NAMES_UNWINDING_H

#include "bpf/kernel/tracer.h"
#include "bpf/progs/shared/user_stack.h"
#include "model/base/idmap.h"

struct user_stack {
	uint64_t id;
	uint64_t instance; /* of the process */
	uint32_t pid;	   /* in our namespace, or 0 */
	uint32_t count;
	uint64_t *frames; /* the pc, and then return addresses */
	bool whole;	  /* the last frame is the thread's outermost */
	bool pending;	  /* a helper process has yet to add the other frames */
	uint64_t used;	  /* the generation of its last use */
};

struct unwinding {
	struct tracer *tracer;
	struct reader *reader;
	struct rule_set *rules;
	struct copy_slot *copies;
	ARRAY(struct user_stack) stacks;
	struct idmap index;
	uint64_t generation;
};

/*
 * Returns the stack and marks it as used, or returns NULL if it is unknown or still pending. A
 * copied stack is pending for a drain or two. A stack that goes unused for 25 s is forgotten.
 */
const struct user_stack *unwinding_find(struct unwinding *unwinding, uint64_t id);

/*
 * Has the stack of a sleeping thread unwound, from what user_registers_of() gave. Returns an id like
 * that of a copied stack, which gets its frames and its name in the same way, or ID_NONE. The id
 * follows from the arguments, so each thread of a process has its own. @sleep tells apart the sleeps
 * of one thread, and may be its count of context switches.
 */
uint64_t unwinding_add_sleeper(struct unwinding *unwinding, uint64_t instance, uint32_t pid,
			       const struct unwind_registers *registers, uint64_t sleep);

#endif
