/* SPDX-License-Identifier: MIT */
/*
 * Counts a cgroup's time and cycles on each CPU, with the kernel's performance counters.
 */
#ifndef LOCKTOP_MODEL_NAMES_CGROUP_COUNTERS_H
#define LOCKTOP_MODEL_NAMES_CGROUP_COUNTERS_H

#include "model/machine.h"
#include "model/names/cgroup_scout.h"
#include "model/usage.h"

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
	int folder; /* or the negative errno value that says why there is none */
	bool is_root;
	ARRAY(struct cpu_counters) cpus;
	int time_err, cycles_err; /* the last failures to open one */
};

void cgroup_counters_open(struct cgroup_counters *counters, const struct cgroup_layout *layout,
			  uint64_t id, const char *path);

/* Opens the counters of CPUs that have come online, and closes those of CPUs that have gone. */
void cgroup_counters_follow(struct cgroup_counters *counters, const cpu_places *cpus);

/* Appends a copy of @pattern for each CPU that is online, with what was used since the last call.
 */
int cgroup_counters_read(struct cgroup_counters *counters, struct usage pattern, usages *list);

/* What a counter would have added between two readings, had it run all the time. */
uint64_t counter_gain(const struct counter_reading *before, const struct counter_reading *after);

#endif
