/* SPDX-License-Identifier: MIT */
/*
 * Reads a cgroup's CPU accounts and limit. It can block, so only a helper process does.
 */
#ifndef LOCKTOP_MODEL_CGROUP_CPU_FILES_H
#define LOCKTOP_MODEL_CGROUP_CPU_FILES_H

#include "model/cgroup/path_helper.h"
#include "model/data/cgroup_usage.h"

/* Sets @folder to where the cgroup with @id and @path should be. */
void cgroup_folder(char folder[PATH_MAX], const struct cgroup_layout *layout, uint64_t id,
		   const char *path);

/* Fills in the totals since the cgroup was made, as far as they are known. */
void cgroup_cpu_read(const struct cgroup_layout *layout, uint64_t id, const char *path,
		     struct usage *totals);

#endif
