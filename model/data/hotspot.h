/* SPDX-License-Identifier: MIT */
/*
 * What the CPUs were found running when they were sampled. Idle CPUs are left out.
 */
#ifndef LOCKTOP_MODEL_DATA_HOTSPOT_H
#define LOCKTOP_MODEL_DATA_HOTSPOT_H

#include <stdbool.h>
#include <stdint.h>

#include "model/base/array.h"

/* Stacks that one interval keeps apart. */
#define HOTSPOTS_MAX 8192

struct hotspot {
	uint64_t stack; /* from the running function outwards; ID_NONE in user space, or ID_OTHER */
	uint64_t time;	/* that its samples stand for */
	bool in_lock;	/* the function is, or was called by, the kernel's locking code */
};

typedef ARRAY(struct hotspot) hotspots;

int hotspots_merge(hotspots *into, const hotspots *from);

#endif
