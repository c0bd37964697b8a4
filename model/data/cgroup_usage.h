/* SPDX-License-Identifier: MIT */
/*
 * What cgroups used of the CPUs, which puts their waits in proportion. As in the kernel's own
 * accounts, a cgroup's usage includes that of its descendants.
 */
#ifndef LOCKTOP_MODEL_DATA_CGROUP_USAGE_H
#define LOCKTOP_MODEL_DATA_CGROUP_USAGE_H

#include <stdint.h>

#include "model/base/array.h"

/* Entries that one interval keeps. Figures that would need further ones are marked as partial. */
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
	uint64_t since;	  /* the first reading; a window that starts later cannot use this entry */
	uint64_t span;	  /* from then to the second */
	uint64_t time, cycles;
	uint64_t throttled, throttles;
	uint64_t limit; /* CPU time allowed in a second, or 0 for any */
	uint16_t cpu;
	uint8_t known; /* enum usage_known */
};

typedef ARRAY(struct usage) usages;

/* Adds a later @from. */
void usage_merge(struct usage *into, const struct usage *from);

/* Adds the entries of a later interval to those of one that began at @start. */
int usages_merge(usages *into, const usages *from, uint64_t start);

#endif
