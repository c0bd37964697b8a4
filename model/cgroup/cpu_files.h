/* SPDX-License-Identifier: MIT */
/*
 * Reads a cgroup's CPU accounts and limit. It can block, so only a helper process does.
 */
#ifndef LOCKTOP_MODEL_CGROUP_CPU_FILES_H
#define LOCKTOP_MODEL_CGROUP_CPU_FILES_H

#include "model/cgroup/mounts.h"
#include "model/data/cgroup_usage.h"

/* Fills in the totals since the cgroup was made, as far as they are known. */
void cgroup_cpu_files_read(const struct cgroup_mounts *mounts, uint64_t id, const char *path,
			   struct usage *totals);

#endif
