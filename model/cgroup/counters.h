/* SPDX-License-Identifier: MIT */
/*
 * Counts a cgroup's CPU time and cycles on each CPU, with perf events. It runs in the usage helper
 * process. The counters follow a path, and are reopened when another cgroup takes that path.
 */
#ifndef LOCKTOP_MODEL_CGROUP_COUNTERS_H
#define LOCKTOP_MODEL_CGROUP_COUNTERS_H

#include "model/cgroup/mounts.h"
#include "model/data/cgroup_usage.h"
#include "model/data/machine.h"

/* What read(2) returns. If counters are multiplexed, the time running is below the time enabled. */
struct counter_reading {
	uint64_t value, enabled, running;
};

struct counter {
	int fd; /* -1 if it is not open */
	struct counter_reading last;
};

struct cpu_counters {
	struct counter time, cycles;
	bool online;
};

struct cgroup_counters {
	char *path;
	uint64_t id; /* of the counted cgroup; 0 or ID_CGROUP_V1 until the path has one */
	bool is_root;
	uint64_t read_at;
	ARRAY(struct cpu_counters) cpus;
	int time_err, cycles_err; /* the last errors from perf_event_open() */
};

/* Starts to count the cgroup @id, which is now at the path, on the CPUs that are online. */
void cgroup_counters_open(struct cgroup_counters *counters, const struct cgroup_mounts *mounts,
			  uint64_t id, const cpu_places *cpus);
void cgroup_counters_close(struct cgroup_counters *counters);

/* Appends each online CPU's usage since the last call to @list, or discards it if that is NULL. */
int cgroup_counters_read(struct cgroup_counters *counters, uint64_t since, usages *list);

/* The increase between two readings, scaled up for the time that the counter was not running. */
uint64_t cgroup_counters_delta(const struct counter_reading *before,
			       const struct counter_reading *after);

#endif
