/* SPDX-License-Identifier: MIT */
/*
 * The helper process that finds the paths of cgroups, and its messages. Its client is
 * bpf/names/cgroups.c.
 *
 * At the start it sends the mounts and resolves the paths given with -G. After that it walks all
 * cgroups whenever it is asked to.
 */
#ifndef LOCKTOP_MODEL_CGROUP_PATH_HELPER_H
#define LOCKTOP_MODEL_CGROUP_PATH_HELPER_H

#include "model/base/array.h"
#include "model/base/helper_process.h"
#include "model/cgroup/mounts.h"

enum cgroup_topic {
	CGROUP_MOUNTS,
	CGROUP_SCOPE,	/* a -G path; if a hierarchy lacks it, the id is 0 or ID_CGROUP_V1 */
	CGROUP_UNKNOWN, /* a path given with -G that no hierarchy has */
	CGROUP_SCOPE_DONE,
	CGROUP_WALK,  /* the only request: walk all cgroups */
	CGROUP_FOUND, /* one cgroup of the walk */
	CGROUP_WALK_DONE,
};

/* A path is sent only up to its NUL. */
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
