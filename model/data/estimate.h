/* SPDX-License-Identifier: MIT */
/*
 * Only a sample of the spins and of the short sleeps of blocked tasks have their stack unwound. The
 * estimator divides the others among the sampled stacks of similar waits. Counts stay whole
 * numbers, and no class's total changes. The thread that builds the sample owns the estimator.
 */
#ifndef LOCKTOP_MODEL_DATA_ESTIMATE_H
#define LOCKTOP_MODEL_DATA_ESTIMATE_H

#include "model/data/sample.h"

struct sampled_stack {
	uint64_t group; /* a hash of the lock, the type and, optionally, the task */
	uint64_t stack, user_stack;
	uint64_t lock; /* a blocked task's wait takes this and the type along with the stack */
	uint64_t weight;
	uint32_t next; /* the index of the next stack in the group */
	uint8_t type;
};

/* A zeroed estimator is empty. */
struct estimator {
	ARRAY(struct sampled_stack) stacks;
	struct idmap stack_index, group_index;
};

/* Records @key's stack as sampled. Unsampled waits are divided in proportion to @weight. */
int estimator_note(struct estimator *estimator, const struct wait_key *key, uint64_t weight);

/*
 * Divides the entries that have WAIT_ESTIMATED and no stack among the sampled stacks, and then
 * forgets those stacks. It uses stacks of the same lock, type and task, or else of any task.
 * A blocked task's waits take only stacks of that task. Entries with no matching stack stay without
 * one.
 */
int estimator_apply(struct estimator *estimator, struct sample *sample);

void estimator_free(struct estimator *estimator);

#endif
