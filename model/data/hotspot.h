/* SPDX-License-Identifier: MIT */
/*
 * A hotspot is a stack in which the CPU profiler found a CPU running. Idle CPUs are left out. These
 * are plain values in a sample or an interval.
 */
#ifndef LOCKTOP_MODEL_DATA_HOTSPOT_H
#define LOCKTOP_MODEL_DATA_HOTSPOT_H

#include <stdbool.h>
#include <stdint.h>

#include "model/base/array.h"

/* The most stacks in an interval. Further ones count as ID_OTHER. */
#define HOTSPOTS_MAX 8192

/* How many of those further ones keep their lock. */
#define HOTSPOT_LOCKS_MAX 1024

struct hotspot {
	uint64_t stack; /* from the running function outwards; ID_NONE in user space, or ID_OTHER */
	uint64_t time;	/* the CPU time that its samples represent */
	bool in_lock;	/* the function is, or was called by, the kernel's locking code */
	uint64_t lock;	/* that it spun on outside any traced wait, or ID_NONE */
};

typedef ARRAY(struct hotspot) hotspots;

int hotspots_merge(hotspots *into, const hotspots *from);

#endif
