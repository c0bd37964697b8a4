/* SPDX-License-Identifier: MIT */
/*
 * What the kernel programs tell about a cgroup. Both sides include this.
 */
#ifndef LOCKTOP_BPF_PROGS_KERNEL_CGROUP_EVENT_H
#define LOCKTOP_BPF_PROGS_KERNEL_CGROUP_EVENT_H

#include <stdint.h>

#define CGROUP_V1_TAG (1ULL << 62) /* the model's ID_CGROUP_V1 */
#define CGROUP_ROOT_ID 1	   /* in every hierarchy */
#define CGROUP_ANSWERS 16384	   /* entries in the cache of which cgroups are in scope */
#define CGROUP_PATH_MAX 1024	   /* the tracepoints cut a path short at this size */

enum cgroup_change {
	CGROUP_MADE,
	CGROUP_REMOVED,
	CGROUP_RENAMED,
};

struct cgroup_event {
	uint64_t id;
	uint32_t change; /* enum cgroup_change */
	int32_t level;	 /* names in the whole path */
	int32_t depth;	 /* how many of them are below the mount point; -1 if it is elsewhere */
	char path[CGROUP_PATH_MAX]; /* from the hierarchy's true root; sent only up to its end */
};

#endif
