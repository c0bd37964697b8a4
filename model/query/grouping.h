/* SPDX-License-Identifier: MIT */
/*
 * A grouping maps the key of a wait to an id, such as that of its caller, process or socket. Every
 * view groups by one, and every step of a drill-down selects one id. The ids are stable for the
 * whole run. Names that are returned belong to the store, so this runs on the main thread.
 */
#ifndef LOCKTOP_MODEL_QUERY_GROUPING_H
#define LOCKTOP_MODEL_QUERY_GROUPING_H

#include "model/store/store.h"

enum grouping {
	GROUPING_NONE,	 /* one group for all waits */
	GROUPING_CALLER, /* the caller together with the wait type */
	GROUPING_STACK,	 /* kernel and user frames together */
	GROUPING_TASK,
	GROUPING_PROCESS,
	GROUPING_COMM,
	GROUPING_LOCK,	    /* a kernel or user lock; or else an object and a family of types */
	GROUPING_LOCK_NAME, /* such a lock's label; or else the family alone */
	GROUPING_CGROUP,
	GROUPING_SUBTREE, /* a cgroup and its descendants; a wait is in several subtrees */
	GROUPING_HOLDER,
	GROUPING_HOLDER_COMM,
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

/* True if @key has lost the detail that the grouping needs. */
bool grouping_is_lost(const struct store *store, const struct wait_key *key,
		      enum grouping grouping);

/* The part of @key that the grouping looks at, which may be a fixed id. */
uint64_t grouping_subject(const struct wait_key *key, enum grouping grouping);

/* The name of grouping_subject(), or NULL. */
const struct name *grouping_name(const struct store *store, const struct wait_key *key,
				 enum grouping grouping);

/* True if grouping or filtering by @grouping depends on the stacks of the waits. */
bool grouping_needs_stack(enum grouping grouping);

static inline bool grouping_is_of_holders(enum grouping grouping)
{
	return grouping == GROUPING_HOLDER || grouping == GROUPING_HOLDER_COMM;
}

#endif
