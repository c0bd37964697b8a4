/* SPDX-License-Identifier: MIT */
/*
 * What the helper process that reads cgroupfs is asked, and what it tells.
 *
 * Unasked, it sends the layout, the cgroups of the scope, and a walk of the whole tree.
 */
#ifndef LOCKTOP_MODEL_CGROUP_PATH_HELPER_H
#define LOCKTOP_MODEL_CGROUP_PATH_HELPER_H

#include <limits.h>

#include "model/base/helper_process.h"
#include "model/query/filter.h"

enum cgroup_hierarchy {
	CGROUP_TREE_V2,
	CGROUP_TREE_V1,
	CGROUP_TREES
};

struct cgroup_mount {
	char mount[PATH_MAX / 4]; /* "" where there is none */
	uint64_t top;		  /* the id of the cgroup there */
};

/* A task counts in its v2 cgroup, unless that is the root and it has another in the v1 tree. */
struct cgroup_layout {
	struct cgroup_mount trees[CGROUP_TREES];
	struct cgroup_mount v1_cpu, v1_cpuacct, v1_perf_event;
	char v1_controller[32];
	int v1_hierarchy;
};

enum cgroup_topic {
	CGROUP_LAYOUT,
	CGROUP_SCOPE,	/* a path that was asked for; the id is only a tag if that tree lacks it */
	CGROUP_UNKNOWN, /* one that no tree has */
	CGROUP_SCOPED,	/* there are no more of those */
	CGROUP_WALK,	/* a request for another walk */
	CGROUP_FOUND,	/* on a walk */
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

int path_helper_start(struct helper_process *helper, const struct filter *filter);

/* Finds the mounts. It can block. */
void cgroup_layout_read(struct cgroup_layout *layout);

/* A task in the roots of both trees has the v2 root's id, also where v2 is not mounted. */
static inline uint64_t cgroup_layout_v2_top(const struct cgroup_layout *layout)
{
	return layout->trees[CGROUP_TREE_V2].top ?: layout->trees[CGROUP_TREE_V1].top <= 1;
}

/* The id of the cgroup whose folder is @path, as the kernel numbers it, or ID_NONE. */
uint64_t cgroup_id_at(const char *path);

#endif
