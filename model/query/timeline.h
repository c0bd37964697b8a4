/* SPDX-License-Identifier: MIT */
/*
 * The history of waiting at even steps of time, for graphs. It reads the store, so it runs on the
 * main thread. The caller provides the array of points.
 */
#ifndef LOCKTOP_MODEL_QUERY_TIMELINE_H
#define LOCKTOP_MODEL_QUERY_TIMELINE_H

#include "model/query/selection.h"

struct timeline {
	uint64_t end, step; /* the last point's end, and the time that each point covers */
	size_t count;
};

/* A timeline whose points each cover @step, or more if that is needed to reach back to @start. */
struct timeline timeline_covering(uint64_t start, uint64_t end, uint64_t step, size_t count);

/*
 * Sets each point to the average number of tasks waiting, or to -1 before the run began. Only the
 * keys of @selection count, unless it is NULL, and only @classes, unless it is 0. Returns the
 * highest point.
 */
double timeline_fill(const struct timeline *timeline, const struct store *store,
		     const struct selection *selection, class_set classes, double *points);

/* The index of the point that contains or ends at @time, which may be out of range. */
int64_t timeline_point(const struct timeline *timeline, uint64_t time);

#endif
