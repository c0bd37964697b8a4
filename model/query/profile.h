/* SPDX-License-Identifier: MIT */
/*
 * The CPU samples of a selection's window, added up by function and by stack, busiest first. They
 * cover the whole machine, whatever the query leaves out. A profile points into the store and is
 * used on the main thread. A zeroed profile is empty, and may be built repeatedly.
 */
#ifndef LOCKTOP_MODEL_QUERY_PROFILE_H
#define LOCKTOP_MODEL_QUERY_PROFILE_H

#include "model/query/selection.h"

#define PROFILE_CAVEAT \
	"Hotspots cover the whole machine. Time with interrupts off may count where they are turned on again."

struct profile_line {
	const char *frames; /* as in a NAME_STACK, or a label such as "(user space)" */
	uint64_t time;
	bool in_lock;
};

typedef ARRAY(struct profile_line) profile_lines;

struct profile {
	uint64_t capacity; /* the time of all CPUs in the window; 0 if they were not sampled */
	uint64_t busy, in_lock;
	profile_lines functions; /* in these lines, only the first frame is meaningful */
	profile_lines stacks;
};

int profile_build(struct profile *profile, const struct selection *selection);
void profile_free(struct profile *profile);

static inline double profile_share(const struct profile *profile, uint64_t time)
{
	return time < profile->capacity ? (double)time / (double)profile->capacity : 1;
}

#endif
