/* SPDX-License-Identifier: MIT */
/*
 * The history of waiting at even steps of time, for graphs.
 */
#ifndef LOCKTOP_MODEL_QUERY_TIMELINE_H
#define LOCKTOP_MODEL_QUERY_TIMELINE_H

#include "model/query/selection.h"

struct timeline {
	uint64_t end, step; /* the last point's end, and the time that each point covers */
	size_t count;
};

/* At least @step a point, and as much more as it takes to reach back to @start. */
struct timeline timeline_covering(uint64_t start, uint64_t end, uint64_t step, size_t count);

/*
 * Sets each point to the average number of tasks waiting, or to -1 before the run began. Only the
 * keys of @selection count, unless that is NULL. Returns the highest.
 */
double timeline_fill(const struct timeline *timeline, const struct store *store,
		     const struct selection *selection, enum wait_class class, double *points);

/* The point that @time lies in or ends, which may be outside the timeline. */
int64_t timeline_point(const struct timeline *timeline, uint64_t time);

#endif
