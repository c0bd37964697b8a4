/* SPDX-License-Identifier: MIT */
/*
 * Knows the frames behind the id of each user stack. It has a helper process unwind the stacks that
 * the hooks copied, and teaches the hooks the rules that this took. After the start it runs on the
 * poller's thread. The stacks that it returns are its own, and last until the next call.
 */
#ifndef LOCKTOP_BPF_NAMES_UNWINDING_H
#define LOCKTOP_BPF_NAMES_UNWINDING_H

#include "bpf/kernel/tracer.h"
#include "bpf/progs/shared/user_stack.h"
#include "model/base/idmap.h"
#include "model/programs/reader.h"

struct user_stack {
	uint64_t id;
	uint64_t instance; /* of the process */
	uint32_t pid;	   /* in our namespace, or 0 */
	uint32_t count;
	const uint64_t *frames; /* the pc, and then return addresses */
	bool whole;		/* the last frame is the thread's outermost */
	bool at_lock;		/* its name begins at the caller of the locking library */
	bool pending;		/* a helper process has yet to add the other frames */
	uint32_t walked;	/* how many of a pending stack's frames the hook found */
	uint64_t asked_at;	/* the time of the request for those other frames, or 0 */
	uint64_t used;		/* the generation of its last use */
};

struct unwinding {
	/* Set before the start. The listener gets each stack whose frames are final. */
	struct tracer *tracer;
	struct reader *reader;
	void (*listener)(void *context, const struct user_stack *stack);
	void *context;

	struct rule_set *rules;
	struct copy_slot *copies;
	struct ring_buffer *bell;
	bool has_rung;
	ARRAY(struct user_stack) stacks;
	struct idmap index;
	uint64_t generation, evictions;
};

/* Unless it is @wanted, the hooks take no user stacks and the maps for that are not made. */
void unwinding_configure(struct tracer *tracer, bool wanted);
int unwinding_start(struct unwinding *unwinding);
void unwinding_free(struct unwinding *unwinding);

/* Renews the budget for copies, and forgets unused stacks. Call it once in each generation. */
void unwinding_age(struct unwinding *unwinding);

/* A descriptor that becomes readable when there are copies, or -1. */
int unwinding_fd(const struct unwinding *unwinding);

/* Queues the copied stacks with the reader. */
void unwinding_take_copies(struct unwinding *unwinding);

/* Adds a stack whose frames are final, such as one that a hook has walked. */
void unwinding_add(struct unwinding *unwinding, const struct user_stack *stack);

/*
 * Returns the stack and marks it as used, or returns NULL if it is unknown or still pending. A
 * copied stack is pending until the reader answers. A stack that goes unused for 25 s is forgotten.
 */
const struct user_stack *unwinding_find(struct unwinding *unwinding, uint64_t id);

/*
 * Has the stack of a sleeping thread unwound, from what user_registers_of() gave. Returns an id
 * like that of a copied stack, which gets its frames and its name in the same way, or ID_NONE. The
 * id follows from the arguments, so each thread of a process has its own. @sleep tells apart the
 * sleeps of one thread, and may be its count of context switches.
 */
uint64_t unwinding_add_sleeper(struct unwinding *unwinding, uint64_t instance, uint32_t pid,
			       const struct unwind_registers *registers, uint64_t sleep);

#endif
