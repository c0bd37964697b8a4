/* SPDX-License-Identifier: MIT */
/*
 * The history of waiting at even steps of time, for graphs. It reads the store, so it runs on the
 * main thread. The caller provides the array of points.
 */
#ifndef LOCKTOP_MODEL_QUERY_TIMELINE_H
#define LOCKTOP_MODEL_QUERY_TIMELINE_H

#include "model/query/selection.h"

#define TIMELINE_POINTS_MAX 1024

struct timeline {
	uint64_t end, step; /* the last point's end, and the time that each point covers */
	size_t count;	    /* at most TIMELINE_POINTS_MAX */
};

/* Amounts are numbers of waiting tasks. They are -1 where nothing was measured. */
struct timeline_point {
	double average;
	double peak;	   /* the average of the point's busiest interval */
	uint64_t peak_end; /* the end of that interval */
	double covered;	   /* the part of the point that was measured, from 0 to 1 */
	bool hides_gap;	   /* a gap lies here that is too short to have a point of its own */
};

/* A timeline whose points each cover @step, or more if that is needed to reach back to @start. */
struct timeline timeline_covering(uint64_t start, uint64_t end, uint64_t step, size_t count);

/*
 * Fills in each point. Only the keys of @selection count, unless it is NULL, and only @classes,
 * unless it is 0.
 */
void timeline_measure(const struct timeline *timeline, const struct store *store,
		      const struct selection *selection, class_set classes,
		      struct timeline_point *points);

/* The same, but gives only the averages. Returns the highest of them. */
double timeline_fill(const struct timeline *timeline, const struct store *store,
		     const struct selection *selection, class_set classes, double *points);

/* The index of the point that contains or ends at @time, which may be out of range. */
int64_t timeline_index(const struct timeline *timeline, uint64_t time);

/* The average number of tasks that waited in @interval, counted as timeline_measure() does. */
double timeline_waiters(const struct interval *interval, const struct selection *selection,
			class_set classes);

/* Sorts @amounts and returns their lower median, or 0 if there are none. */
double timeline_median(double *amounts, size_t count);

/*
 * The wall-clock time at the monotonic @time, by the first interval that ends at or after it, since
 * the clock may have been stepped. The store must have an interval.
 */
uint64_t timeline_wall(const struct store *store, uint64_t time);

#endif
