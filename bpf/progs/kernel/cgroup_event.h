/* SPDX-License-Identifier: MIT */
/*
 * The event that reports a created, removed or renamed cgroup. It is shared with user space.
 */
#ifndef LOCKTOP_BPF_PROGS_KERNEL_CGROUP_EVENT_H
#define LOCKTOP_BPF_PROGS_KERNEL_CGROUP_EVENT_H

#include <stdint.h>

#define CGROUP_V1_TAG (1ULL << 62) /* the model's ID_CGROUP_V1 */
#define CGROUP_ROOT_ID 1	   /* in every hierarchy */
#define CGROUP_ANSWERS 16384	   /* entries in the cache of which cgroups are in scope */
#define CGROUP_PATH_MAX 1024	   /* the tracepoints cut a path short at this size */

enum cgroup_change {
	CGROUP_CREATED,
	CGROUP_REMOVED,
	CGROUP_RENAMED,
};

struct cgroup_event {
	uint64_t id;
	uint32_t change;	    /* enum cgroup_change */
	int32_t level;		    /* the number of components in the whole path */
	int32_t depth;		    /* the number below the mount point, or -1 if outside it */
	char path[CGROUP_PATH_MAX]; /* from the hierarchy's real root; sent up to its NUL */
};

#endif
