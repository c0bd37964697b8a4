// SPDX-License-Identifier: MIT
#include "model/query/timeline.h"

struct timeline timeline_covering(uint64_t start, uint64_t end, uint64_t step, size_t count)
{
	uint64_t needed = count ? (end - start) / count + 1 : 1;

	return (struct timeline){ end, needed > step ? needed : step, count };
}

int64_t timeline_point(const struct timeline *timeline, uint64_t time)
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

static void spread(const struct timeline *timeline, const struct interval *interval, uint64_t time,
		   double *points)
{
	double near = position_of(timeline, interval->end),
	       far = position_of(timeline, interval->start);
	double waiters = (double)time / (double)(interval->end - interval->start);

	for (size_t back = (size_t)near; back < timeline->count && (double)back < far; back++) {
		double from = near > (double)back ? near : (double)back;
		double to = far < (double)back + 1 ? far : (double)back + 1;

		points[timeline->count - 1 - back] += waiters * (to - from);
	}
}

static uint64_t time_in(const struct interval *interval, const struct selection *selection,
			class_set classes)
{
	uint64_t time = 0;

	for_each_class(class, classes ?: CLASS_SET_ALL)
		if (interval->totals[class].time)
			time += selection ? selection_time_in(selection, interval, class) :
					    interval->totals[class].time;
	return time;
}

double timeline_fill(const struct timeline *timeline, const struct store *store,
		     const struct selection *selection, class_set classes, double *points)
{
	double known =
		store->intervals.count ? position_of(timeline, store->intervals.items[0].start) : 0;
	double peak = 0;

	for (size_t at = 0; at < timeline->count; at++)
		points[at] = 0;
	array_for_each(interval, &store->intervals)
		if (interval->end <= timeline->end && interval->end > interval->start &&
		    position_of(timeline, interval->end) < (double)timeline->count)
			spread(timeline, interval, time_in(interval, selection, classes), points);
	for (size_t at = 0; at < timeline->count; at++) {
		double covered = known - (double)(timeline->count - 1 - at);

		/* The oldest point may be only partly within the run. */
		if (covered < 1)
			points[at] = covered > 0.05 ? points[at] / covered : -1;
		peak = points[at] > peak ? points[at] : peak;
	}
	return peak;
}
