/* SPDX-License-Identifier: MIT */
/*
 * Counts the time and cycles of the cgroup at a path on each CPU, with the kernel's performance
 * counters.
 */
#ifndef LOCKTOP_MODEL_CGROUP_COUNTERS_H
#define LOCKTOP_MODEL_CGROUP_COUNTERS_H

#include "model/cgroup/mounts.h"
#include "model/data/cgroup_usage.h"
#include "model/data/machine.h"

/* What read(2) gives. A counter that had to share the hardware was running less than enabled. */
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
	uint64_t id; /* of the cgroup that is counted, or only its tag before the first */
	bool is_root;
	uint64_t read_at;
	ARRAY(struct cpu_counters) cpus;
	int time_err, cycles_err; /* the last failures to open one */
};

/* Counts the cgroup @id, which is now at the path, from zero on the CPUs that are online. */
void cgroup_counters_open(struct cgroup_counters *counters, const struct cgroup_mounts *mounts,
			  uint64_t id, const cpu_places *cpus);
void cgroup_counters_close(struct cgroup_counters *counters);

/* Appends an entry for each CPU that was online, with what was used since the last call.
 * With a NULL @list, that is dropped. */
int cgroup_counters_read(struct cgroup_counters *counters, uint64_t since, usages *list);

/* What a counter would have added between two readings, had it run all the time. */
uint64_t cgroup_counters_delta(const struct counter_reading *before,
			       const struct counter_reading *after);

#endif
