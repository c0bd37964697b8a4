/* SPDX-License-Identifier: MIT */
/*
 * Finds the few groups of a selection's waits that have the most waiting, without building a table.
 * The result points into the store, and is used on the main thread.
 */
#ifndef LOCKTOP_MODEL_INSIGHTS_TOP_GROUPS_H
#define LOCKTOP_MODEL_INSIGHTS_TOP_GROUPS_H

#include "model/query/selection.h"

struct wait_group {
	uint64_t id, time, spin;
	const struct wait_key *key; /* one of its keys, or NULL if there is no such group */
};

struct top_groups {
	struct wait_group groups[4]; /* the one with the most waiting first */
	uint64_t time;		     /* of all groups, including the smaller ones */
};

/* Returns the id of the group that @key belongs to, or ID_OTHER to leave the key out. */
typedef uint64_t group_id_fn(const struct store *store, const struct wait_key *key,
			     uint64_t argument);

/*
 * A parent in vfork() is blocked only while its child starts, which on a busy machine is most of
 * what make does. Unless such a wait is stuck, it says nothing about the parent, and has no weight.
 */
static inline bool wait_has_weight(const struct wait_key *key)
{
	return key->type != TYPE_VFORK;
}

/* True if the holder is known, and in another cgroup than the waiter. */
static inline bool wait_crosses_cgroups(const struct wait_key *key)
{
	return !id_is_fixed(key->cgroup) && !id_is_fixed(key->holder_cgroup) &&
	       key->cgroup != key->holder_cgroup;
}

/* Groups the selected waits of @classes that have weight. @argument is passed on to @group_id. */
int top_groups_find(struct top_groups *top, const struct selection *selection, class_set classes,
		    group_id_fn *group_id, uint64_t argument);

/* By the enum key_part @part, where that stands for one known thing. */
uint64_t top_groups_by_part(const struct store *store, const struct wait_key *key, uint64_t part);

/* By the holders of @lock, including guesses and readers. */
uint64_t top_groups_by_holder(const struct store *store, const struct wait_key *key, uint64_t lock);

#endif
