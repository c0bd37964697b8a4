// SPDX-License-Identifier: MIT
#include "model/query/timeline.h"

#include <sys/param.h>

/* Intervals end slightly off their ticks, so this much overlap with a point means nothing. */
#define SLIVER 0.05

struct timeline timeline_covering(uint64_t start, uint64_t end, uint64_t step, size_t count)
{
	count = MIN(count, TIMELINE_POINTS_MAX);
	return (struct timeline){ end, MAX(count ? (end - start) / count + 1 : 1, step), count };
}

int64_t timeline_index(const struct timeline *timeline, uint64_t time)
{
	/* Intervals end slightly before or after their tick. */
	uint64_t back = (timeline->end - time + timeline->step / 4) / timeline->step;

	return (int64_t)timeline->count - 1 - (int64_t)back;
}

/* How many steps @time lies before the end of the timeline. */
static double position_of(const struct timeline *timeline, uint64_t time)
{
	return (double)(timeline->end - time) / (double)timeline->step;
}

double timeline_waiters(const struct interval *interval, const struct selection *selection,
			class_set classes)
{
	uint64_t time = 0;

	for_each_class(class, classes ?: CLASS_SET_ALL)
		if (interval->totals[class].time)
			time += selection ? selection_time_in(selection, interval, class) :
					    interval->totals[class].time;
	return interval->end > interval->start ?
		       (double)time / (double)(interval->end - interval->start) :
		       0;
}

/* Adds an interval to the points that it overlaps. Their averages are still sums. */
static void spread(const struct timeline *timeline, const struct interval *interval, double waiters,
		   struct timeline_point *points)
{
	double near = position_of(timeline, interval->end),
	       far = position_of(timeline, interval->start);

	for (size_t back = (size_t)near; back < timeline->count && (double)back < far; back++) {
		struct timeline_point *point = &points[timeline->count - 1 - back];
		double overlap = MIN(far, (double)back + 1) - MAX(near, (double)back);

		if (overlap < SLIVER * MIN(far - near, 1))
			continue;
		point->average += waiters * overlap;
		point->covered += overlap;
		/* A spike must not spill into a neighbour that it barely touches. */
		if (overlap >= MIN(far - near, 1) / 3 && waiters > point->peak) {
			point->peak = waiters;
			point->peak_end = interval->end;
		}
	}
}

static void mark_short_gap(const struct timeline *timeline, uint64_t start, uint64_t end,
			   struct timeline_point *points)
{
	size_t near = (size_t)position_of(timeline, end),
	       far = (size_t)position_of(timeline, start);
	size_t middle = (size_t)position_of(timeline, start / 2 + end / 2);

	for (size_t back = near; back <= far; back++)
		if (back >= timeline->count || points[timeline->count - 1 - back].average < 0)
			return;
	points[timeline->count - 1 - middle].hides_gap = true;
}

void timeline_measure(const struct timeline *timeline, const struct store *store,
		      const struct selection *selection, class_set classes,
		      struct timeline_point *points)
{
	for (size_t at = 0; at < timeline->count; at++)
		points[at] = (struct timeline_point){ .peak = -1 };
	array_for_each(interval, &store->intervals)
		if (interval->end <= timeline->end && interval->end > interval->start &&
		    position_of(timeline, interval->end) < (double)timeline->count)
			spread(timeline, interval, timeline_waiters(interval, selection, classes),
			       points);
	for (struct timeline_point *point = points; point < points + timeline->count; point++) {
		point->average = point->covered > 0 ? point->average / point->covered : -1;
		if (point->peak < 0)
			point->peak = point->average;
	}
	array_for_each(interval, &store->intervals)
		if (interval > store->intervals.items && interval->end <= timeline->end &&
		    interval->start > interval[-1].end)
			mark_short_gap(timeline, interval[-1].end, interval->start, points);
}

double timeline_fill(const struct timeline *timeline, const struct store *store,
		     const struct selection *selection, class_set classes, double *points)
{
	struct timeline_point measured[TIMELINE_POINTS_MAX];
	double peak = 0;

	timeline_measure(timeline, store, selection, classes, measured);
	for (size_t at = 0; at < timeline->count; at++) {
		points[at] = measured[at].average;
		peak = MAX(peak, points[at]);
	}
	return peak;
}

static int compare_amounts(const void *first, const void *second)
{
	double a = *(const double *)first, b = *(const double *)second;

	return (a > b) - (a < b);
}

double timeline_median(double *amounts, size_t count)
{
	qsort(amounts, count, sizeof(*amounts), compare_amounts);
	return count ? amounts[(count - 1) / 2] : 0;
}

uint64_t timeline_wall(const struct store *store, uint64_t time)
{
	const struct interval *interval = &store->intervals.items[store_interval_at(store, time)];

	if (interval->end < time && interval < store_newest(store))
		interval++;
	return interval->wall + time - interval->end;
}
