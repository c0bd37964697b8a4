/* SPDX-License-Identifier: MIT */
/*
 * Finds the groups of waits that have the most waiting, for groupings that no table offers. The
 * groups point into the selection. Only insight.c calls this.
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
typedef uint64_t group_id_fn(const struct store *store, const struct wait_key *key, uint64_t lock);

/* Groups the selected waits of @class. @lock is passed on to @group_id. Returns 0 or -ENOMEM. */
int top_groups_find(struct top_groups *top, const struct selection *selection,
		    enum wait_class class, group_id_fn *group_id, uint64_t lock);

#endif
