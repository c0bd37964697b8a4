/* SPDX-License-Identifier: MIT */
/*
 * The call stacks behind every row of a flat table, found in one pass. The caller owns the set,
 * which is valid as long as the table is. A zeroed set is empty, and building one again reuses its
 * memory.
 */
#ifndef LOCKTOP_TUI_FORMAT_STACKS_H
#define LOCKTOP_TUI_FORMAT_STACKS_H

#include "model/query/table.h"

struct row_stack {
	uint32_t row; /* the index in the table's rows */
	/* Frames with a newline between them, innermost first. One of the two may be NULL. */
	const char *frames, *user_frames;
	struct figures figures;
	uint64_t moved; /* waits that spent time here, but went on under another key */
};

struct stacks {
	const struct table *table;
	ARRAY(struct row_stack) list; /* sorted by row, then by descending time */
	ARRAY(uint32_t) first;	      /* each row's first index in the list, then the list's end */
};

/* @grouping is GROUPING_STACK or GROUPING_HOLDER_STACK. Waits without such a stack are left out. */
int stacks_build(struct stacks *stacks, const struct table *table, enum grouping grouping);

/* The stacks in which the listed rows' holders were found running. These have time, but no count.
 */
int stacks_build_running(struct stacks *stacks, struct table *table);
void stacks_free(struct stacks *stacks);

/* Points @found at the stacks of @row, and returns how many there are. */
size_t stacks_of(const struct stacks *stacks, const struct row *row,
		 const struct row_stack **found);

/* Returns the frames of the stack with this id, or NULL. */
static inline const char *stacks_frames(const struct store *store, uint64_t id)
{
	const struct name *stack = name_table_find(&store->names, NAME_STACK, id);

	return stack ? stack->text : NULL;
}

/* Returns the prefix of a stack's figures: "~" for an estimate, "?" for a guess, or "". */
static inline const char *stacks_mark(const struct row_stack *stack)
{
	return stack->figures.flags & WAIT_ESTIMATED ? "~" :
	       stack->figures.flags & WAIT_UNCERTAIN ? "?" :
						       "";
}

/* An iterator over the kernel frames of a stack and then its user frames, innermost first. */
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
