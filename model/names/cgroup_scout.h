/* SPDX-License-Identifier: MIT */
/*
 * What the scout that reads cgroupfs is asked, and what it tells.
 *
 * Unasked, it sends the layout, the cgroups of the scope, and a walk of the whole tree.
 */
#ifndef LOCKTOP_MODEL_NAMES_CGROUP_SCOUT_H
#define LOCKTOP_MODEL_NAMES_CGROUP_SCOUT_H

#include <limits.h>

#include "model/filter.h"
#include "model/names/scout.h"

enum cgroup_hierarchy {
	CGROUP_TREE_V2,
	CGROUP_TREE_V1,
	CGROUP_TREES
};

/* A task counts in its v2 cgroup, unless that is the root and it has another in the v1 tree. */
struct cgroup_layout {
	struct {
		char mount[PATH_MAX / 4]; /* "" where there is none */
		uint64_t top;		  /* the id of the cgroup there */
	} trees[CGROUP_TREES];
	char v1_controller[32];
	int v1_hierarchy;
};

enum cgroup_topic {
	CGROUP_LAYOUT,
	CGROUP_SCOPE,  /* a cgroup that was asked for; its id is ID_NONE if it does not exist */
	CGROUP_SCOPED, /* there are no more of those */
	CGROUP_WALK,   /* a request for another walk */
	CGROUP_FOUND,  /* on a walk */
	CGROUP_WALKED,
};

/* Only as much is sent as the topic needs. */
struct cgroup_message {
	enum cgroup_topic topic;
	uint64_t id;
	union {
		struct cgroup_layout layout;
		char path[PATH_MAX];
	};
};

int cgroup_scout_start(struct scout *scout, const struct filter *filter);

/* Finds the mounts. It can block. */
void cgroup_layout_read(struct cgroup_layout *layout);

/* The id of the cgroup whose folder is @path, as the kernel numbers it, or ID_NONE. */
uint64_t cgroup_id_at(const char *path);

#endif
