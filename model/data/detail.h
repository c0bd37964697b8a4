/* SPDX-License-Identifier: MIT */
/*
 * Drops detail from keys in steps when there are too many, so that they become equal and merge. It
 * runs on the thread that owns the keys and their names.
 *
 * A dropped name is replaced by a partial name, which stands for several things. The steps are:
 *
 *	a thread -> its process -> all tasks with its command name -> ID_OTHER
 *	a lock -> all locks with its name and object -> all with its name -> ID_OTHER
 *	a stack -> all stacks with its caller -> ID_OTHER
 *
 * Names with little waiting, which tend to be short-lived, are dropped first. A name is dropped
 * from all keys at once, so the remaining rows keep their figures.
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
 * wait type. After a failure, the keys are unchanged.
 */
int detail_reduce(const struct weighted_key *keys, size_t count, size_t room,
		  struct name_table *names);

/* Replaces one part of @key with the widest partial name, and adds that name to @names. */
int detail_keep_text(struct wait_key *key, enum key_part part, struct name_table *names);

#endif
