/* SPDX-License-Identifier: MIT */
/*
 * Gives up detail in steps when there are too many keys, so that they merge.
 *
 * A partial name takes the place of a name that is given up. It stands for all things that have
 * the rest in common:
 *
 *	a thread, its process, all tasks of its name, ID_OTHER
 *	a lock, all locks of its name and object, all of its name, ID_OTHER
 *	a stack, all stacks of its caller, ID_OTHER
 *
 * Names with little waiting go first, which are those that churn. A name goes from all keys at
 * once, so the rows that remain keep their figures.
 */
#ifndef LOCKTOP_MODEL_DATA_DETAIL_H
#define LOCKTOP_MODEL_DATA_DETAIL_H

#include "model/data/name.h"

struct weighted_key {
	struct wait_key *key;
	uint64_t weight; /* its waiting time */
};

/*
 * Rewrites @keys until at most @room of them differ, and adds the partial names that they then need
 * to @names. The caller merges the keys that have become equal. @room must hold eight keys for each
 * lock type. After a failure, the keys are unchanged.
 */
int detail_reduce(const struct weighted_key *keys, size_t count, size_t room,
		  struct name_table *names);

/* Replaces one part of @key with the partial name that has only its text, which @names gets. */
int detail_keep_text(struct wait_key *key, enum key_part part, struct name_table *names);

#endif
