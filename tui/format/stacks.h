/* SPDX-License-Identifier: MIT */
/*
 * The call stacks behind every row of a flat table, found in one pass. They are valid as long as
 * the table is. A zeroed set is empty, and building one again reuses its memory.
 */
#ifndef LOCKTOP_TUI_FORMAT_STACKS_H
#define LOCKTOP_TUI_FORMAT_STACKS_H

#include "model/query/table.h"

struct row_stack {
	uint32_t row; /* its position in the table's rows */
	/* As in a NAME_STACK, for text_next_frame(). One of them may be NULL. */
	const char *frames, *user_frames;
	struct figures figures;
	uint64_t moved; /* waits that spent time here, but went on under another key */
};

struct stacks {
	const struct table *table;
	ARRAY(struct row_stack) list; /* by row, and within one by falling time */
	ARRAY(uint32_t) first;	      /* for each row, and for one past the last */
};

/* @grouping is GROUPING_STACK or GROUPING_HOLDER_STACK. Waits without such a stack are left out. */
int stacks_build(struct stacks *stacks, const struct table *table, enum grouping grouping);
void stacks_free(struct stacks *stacks);

/* Points @found at the stacks of @row, and returns how many there are. */
size_t stacks_of(const struct stacks *stacks, const struct row *row,
		 const struct row_stack **found);

/* What goes in front of a stack's figures: "~" for an estimate, "?" for a guess, or "". */
static inline const char *stacks_mark(const struct row_stack *stack)
{
	return stack->figures.flags & WAIT_ESTIMATED ? "~" :
	       stack->figures.flags & WAIT_UNCERTAIN ? "?" :
						       "";
}

/* Walks a stack from the caller outwards, and on into user space. */
struct frame_walk {
	const char *next, *then;
};

#define FRAME_WALK(stack) ((struct frame_walk){ (stack)->frames, (stack)->user_frames })

/* Starts a walk of one list of frames, which may be NULL. */
static inline struct frame_walk stacks_walk(const char *frames)
{
	return (struct frame_walk){ frames, NULL };
}

/* Copies the next frame, not yet cleaned. Returns false after the last. */
bool stacks_next_frame(struct frame_walk *walk, char *out, size_t size);

#endif
