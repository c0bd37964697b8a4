/* SPDX-License-Identifier: MIT */
/*
 * The CPU time that cgroups used, which puts their waits in proportion. As in the kernel's
 * accounting, a cgroup's usage includes its descendants. These are plain values in a sample or an
 * interval.
 */
#ifndef LOCKTOP_MODEL_DATA_CGROUP_USAGE_H
#define LOCKTOP_MODEL_DATA_CGROUP_USAGE_H

#include <stdint.h>

#include "model/base/array.h"

/* The most entries in an interval. Figures that need more are marked as partial. */
#define USAGES_MAX 16384
#define USAGE_ALL_CPUS UINT16_MAX

enum usage_known {
	USAGE_TIME = 1 << 0,
	USAGE_CYCLES = 1 << 1,
	USAGE_LIMIT = 1 << 2, /* with throttled and throttles */
};

/* The difference between two readings. */
struct usage {
	uint64_t cgroup;
	uint64_t subtree; /* the cgroup's path as a value of GROUPING_SUBTREE */
	/* The time of the first reading; a window that starts later cannot use this entry. */
	uint64_t since;
	uint64_t span; /* the time between the readings */
	uint64_t time, cycles;
	uint64_t throttled, throttles;
	uint64_t limit; /* CPU time allowed per second, or 0 if unlimited */
	uint16_t cpu;
	uint8_t known; /* enum usage_known */
};

typedef ARRAY(struct usage) usages;

/* Adds @from, which must be the later of the two. */
void usage_merge(struct usage *into, const struct usage *from);

/* Adds the entries of a later interval to those of one that began at @start. */
int usages_merge(usages *into, const usages *from, uint64_t start);

#endif
