/* SPDX-License-Identifier: MIT */
/*
 * A lasting id is what is left of a row's id after a restart or a new kernel: a task's command, a
 * lock's label and object, a function without its offset, a cgroup's path. Such ids are the same in
 * every store, and several rows can share one. This runs on the main thread.
 */
#ifndef LOCKTOP_MODEL_QUERY_LASTING_H
#define LOCKTOP_MODEL_QUERY_LASTING_H

#include <errno.h>

#include "model/query/grouping.h"

/* False if the ids of @grouping last as they are, like a CPU's number. */
bool lasting_differs(enum grouping grouping);

uint64_t lasting_id(const struct store *store, const struct wait_key *key, enum grouping grouping);

/* The lasting id of all tasks that are called @comm. */
uint64_t lasting_id_of_comm(const char *comm);

/* Like grouping_matches(), but @step may also have a lasting id, as that of a vanished row does. */
bool lasting_matches(const struct store *store, const struct wait_key *key,
		     struct grouping_value step);

/* A map can serve as a set of ids. Returns 0 or -ENOMEM. */
static inline int lasting_set_add(struct idmap *set, uint64_t id)
{
	return idmap_intern(set, id, 0) == IDMAP_NONE ? -ENOMEM : 0;
}

static inline bool lasting_set_has(const struct idmap *set, uint64_t id)
{
	return idmap_get(set, id) != IDMAP_NONE;
}

#endif
