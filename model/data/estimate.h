/* SPDX-License-Identifier: MIT */
/*
 * Gives stacks to the spins that were not unwound, from those of their like that were.
 * Counts are shared in whole numbers, and no total changes.
 */
#ifndef LOCKTOP_MODEL_DATA_ESTIMATE_H
#define LOCKTOP_MODEL_DATA_ESTIMATE_H

#include "model/data/sample.h"

struct donor {
	uint64_t group; /* the waits that it may speak for */
	uint64_t stack, user_stack;
	uint64_t weight;
	uint32_t next; /* in its group */
};

/* A zeroed one is empty. */
struct estimator {
	ARRAY(struct donor) donors;
	struct idmap donor_index, group_index;
};

/* Notes that @key's stack stands for @weight parts of the spins without one. */
int estimator_note(struct estimator *estimator, const struct wait_key *key, uint64_t weight);

/*
 * Shares out the entries that have WAIT_ESTIMATED and no stack, and forgets the donors. Stacks of
 * the same task, lock and type are used, or else those of any task. The rest keep no stack.
 */
int estimator_apply(struct estimator *estimator, struct sample *sample);

void estimator_free(struct estimator *estimator);

#endif
