/* SPDX-License-Identifier: MIT */
/*
 * What the helper process that reads cgroupfs is asked, and what it tells.
 *
 * Unasked, it sends the layout, the cgroups of the scope, and a walk of the whole tree.
 */
#ifndef LOCKTOP_MODEL_CGROUP_PATH_HELPER_H
#define LOCKTOP_MODEL_CGROUP_PATH_HELPER_H

#include "model/base/array.h"
#include "model/base/helper_process.h"
#include "model/cgroup/mounts.h"

enum cgroup_topic {
	CGROUP_MOUNTS,
	CGROUP_SCOPE,	/* a path that was asked for; the id is only a tag if that tree lacks it */
	CGROUP_UNKNOWN, /* one that no tree has */
	CGROUP_SCOPE_DONE, /* there are no more of those */
	CGROUP_WALK,	   /* a request for another walk */
	CGROUP_FOUND,	   /* on a walk */
	CGROUP_WALK_DONE,
};

/* Only as much is sent as the topic needs. */
struct cgroup_message {
	enum cgroup_topic topic;
	uint64_t id;
	union {
		struct cgroup_mounts mounts;
		char path[PATH_MAX];
	};
};

typedef ARRAY(const char *) cgroup_paths;

/* @scope holds the paths given with -G, and may be freed after the call. */
int path_helper_start(struct helper_process *helper, const cgroup_paths *scope);

#endif
