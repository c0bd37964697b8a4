/* SPDX-License-Identifier: MIT */
/*
 * Reads a cgroup's CPU usage, limit and throttling from cpu.stat and related files. Reading can
 * block, so only a helper process does it.
 */
#ifndef LOCKTOP_MODEL_CGROUP_CPU_FILES_H
#define LOCKTOP_MODEL_CGROUP_CPU_FILES_H

#include "model/cgroup/mounts.h"
#include "model/data/cgroup_usage.h"

/* Sets @totals to the usage since the cgroup was created. Its field known says what was found. */
void cgroup_cpu_files_read(const struct cgroup_mounts *mounts, uint64_t id, const char *path,
			   struct usage *totals);

#endif
