/* SPDX-License-Identifier: MIT */
/*
 * A facet is a way of telling waits apart. Every view groups by one, and every step of a
 * drill-down fixes one to a value. Values are ids that stay the same for as long as a run lasts.
 */
#ifndef LOCKTOP_MODEL_QUERY_GROUPING_H
#define LOCKTOP_MODEL_QUERY_GROUPING_H

#include "model/store/store.h"

enum facet {
	FACET_NONE,   /* all waits are alike */
	FACET_CALLER, /* with the lock type */
	FACET_STACK,  /* kernel and user frames together */
	FACET_TASK,
	FACET_PROCESS,
	FACET_COMM,
	FACET_LOCK,
	FACET_LOCK_NAME,
	FACET_CGROUP,
	FACET_SUBTREE, /* a cgroup path and all below it, for which a wait has several values */
	FACET_HOLDER,
	FACET_HOLDER_STACK,
	FACET_CPU,
	FACET_NODE,
	FACET_SOCKET,
	FACETS
};

struct facet_value {
	enum facet facet;
	uint64_t id; /* for a CPU, node or socket its number, or ID_OTHER where unknown */
};

uint64_t facet_of(const struct store *store, const struct wait_key *key, enum facet facet);
bool facet_matches(const struct store *store, const struct wait_key *key, struct facet_value value);

/* Whether @key has given up the detail that the facet tells waits apart by. */
bool facet_is_lost(const struct store *store, const struct wait_key *key, enum facet facet);

/* The id in @key that the facet looks at, which may be one of the fixed ones. */
uint64_t facet_subject(const struct wait_key *key, enum facet facet);

/* The name of that id, or NULL. */
const struct name *facet_name(const struct store *store, const struct wait_key *key,
			      enum facet facet);

/* Whether figures that are grouped or narrowed by @facet depend on which stack a wait has. */
bool facet_needs_stack(enum facet facet);

#endif
