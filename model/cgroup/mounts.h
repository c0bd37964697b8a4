/* SPDX-License-Identifier: MIT */
/*
 * Finds where cgroupfs is mounted, and walks its folders. The calls that touch cgroupfs can block
 * on a stuck lock, so only helper processes make them. Nothing here needs to be freed.
 *
 * A task is attributed to its v2 cgroup. If that is the root, it is attributed to its cgroup in
 * one chosen v1 hierarchy. The ids of v1 cgroups are tagged with ID_CGROUP_V1.
 */
#ifndef LOCKTOP_MODEL_CGROUP_MOUNTS_H
#define LOCKTOP_MODEL_CGROUP_MOUNTS_H

#include <limits.h>

#include "model/data/wait.h"

enum cgroup_version {
	HIERARCHY_V2,
	HIERARCHY_V1,
	CGROUP_VERSIONS
};

struct cgroup_mount {
	char path[PATH_MAX / 4]; /* "" if the hierarchy is not mounted */
	uint64_t top;		 /* the id of the cgroup at the mount point, or 0 */
};

struct cgroup_mounts {
	struct cgroup_mount trees[CGROUP_VERSIONS]; /* v2, and the chosen v1 hierarchy */
	struct cgroup_mount v1_cpu, v1_cpuacct, v1_perf_event;
	char v1_controller[32]; /* a controller of the chosen hierarchy */
	int v1_hierarchy;	/* that hierarchy's number in /proc/cgroups */
};

void cgroup_mounts_find(struct cgroup_mounts *mounts);

/* The id that stands for "/", or 0. A task in both roots has id 1, even if v2 is not mounted. */
static inline uint64_t cgroup_mounts_root_id(const struct cgroup_mounts *mounts)
{
	return mounts->trees[HIERARCHY_V2].top ?: mounts->trees[HIERARCHY_V1].top <= 1;
}

/* Sets @folder to the mount point of the hierarchy that @id is tagged with, followed by @path. */
void cgroup_mounts_folder(const struct cgroup_mounts *mounts, uint64_t id, const char *path,
			  char folder[PATH_MAX]);

/* The untagged id of the cgroup at @folder, or ID_NONE. */
uint64_t cgroup_mounts_id_at(const char *folder);

/* Visits each cgroup below @mount, with its untagged id. Returns false if @visit did, to stop. */
typedef bool cgroup_visitor(uint64_t id, const char *path, void *context);
bool cgroup_mounts_walk(const struct cgroup_mount *mount, cgroup_visitor *visit, void *context);

#endif
