/* SPDX-License-Identifier: MIT */
/*
 * Reads the CPU time of a scope that the kernel accounts for as a whole: some cgroups, some CPUs,
 * or the machine. It runs in the usage helper process, since even /proc/stat can be a FUSE file.
 */
#ifndef LOCKTOP_MODEL_CGROUP_SCOPE_CPU_H
#define LOCKTOP_MODEL_CGROUP_SCOPE_CPU_H

#include "model/base/array.h"
#include "model/cgroup/mounts.h"
#include "model/data/activity.h"

/* A path, and the last reading of the cgroup that has it in each hierarchy. */
struct scope_cgroup {
	char *path;
	uint64_t ids[CGROUP_VERSIONS], times[CGROUP_VERSIONS];
};

/* A zeroed scope is the whole machine. */
struct scope_cpu {
	ARRAY(struct scope_cgroup) cgroups;
	ARRAY(unsigned long) cpus;
	uint64_t busy;	  /* the last reading of the CPUs */
	uint64_t read_at; /* 0 before the first reading */
};

int scope_cpu_add_cgroup(struct scope_cpu *scope, const char *path);

/* The CPU time since the last call. It is unknown at first, and after a failure. */
struct time_spent scope_cpu_read(struct scope_cpu *scope, const struct cgroup_mounts *mounts);

#endif
