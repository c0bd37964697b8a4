/* SPDX-License-Identifier: MIT */
/*
 * A grouping is a way of telling waits apart. Every view groups by one, and every step of a
 * drill-down fixes one to a value. Values are ids that stay the same for as long as a run lasts.
 */
#ifndef LOCKTOP_MODEL_QUERY_GROUPING_H
#define LOCKTOP_MODEL_QUERY_GROUPING_H

#include "model/store/store.h"

enum grouping {
	GROUPING_NONE,	 /* all waits are alike */
	GROUPING_CALLER, /* with the lock type */
	GROUPING_STACK,	 /* kernel and user frames together */
	GROUPING_TASK,
	GROUPING_PROCESS,
	GROUPING_COMM,
	GROUPING_LOCK,
	GROUPING_LOCK_NAME,
	GROUPING_CGROUP,
	GROUPING_SUBTREE, /* a cgroup path and all below it, for which a wait has several values */
	GROUPING_HOLDER,
	GROUPING_HOLDER_STACK,
	GROUPING_CPU,
	GROUPING_NODE,
	GROUPING_SOCKET,
	GROUPINGS
};

struct grouping_value {
	enum grouping grouping;
	uint64_t id; /* for a CPU, node or socket its number, or ID_OTHER where unknown */
};

uint64_t grouping_of(const struct store *store, const struct wait_key *key, enum grouping grouping);
bool grouping_matches(const struct store *store, const struct wait_key *key,
		      struct grouping_value value);

/* Whether @key has given up the detail that the grouping tells waits apart by. */
bool grouping_is_lost(const struct store *store, const struct wait_key *key,
		      enum grouping grouping);

/* The id in @key that the grouping looks at, which may be one of the fixed ones. */
uint64_t grouping_subject(const struct wait_key *key, enum grouping grouping);

/* The name of that id, or NULL. */
const struct name *grouping_name(const struct store *store, const struct wait_key *key,
				 enum grouping grouping);

/* Whether figures that are grouped or narrowed by @grouping depend on which stack a wait has. */
bool grouping_needs_stack(enum grouping grouping);

#endif
