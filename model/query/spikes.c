// SPDX-License-Identifier: MIT
#include "model/query/spikes.h"

#include <errno.h>

#include "model/query/timeline.h"

/* A spike rises above the median by as much again, and by this many tasks besides. */
#define RISE_MIN 0.05
/* It is over once the waiting has stayed below half of that rise for this many intervals. */
#define CALM_INTERVALS 3

/* Appends @spike, and drops the lowest if there are too many. */
static void keep(struct spikes *spikes, struct spike spike)
{
	struct spike *lowest = spikes->items, *end = spikes->items + SPIKES_MAX;

	spikes->total++;
	if (spikes->count < SPIKES_MAX) {
		spikes->items[spikes->count++] = spike;
		return;
	}
	for (struct spike *other = spikes->items; other < end; other++)
		if (other->waiters < lowest->waiters)
			lowest = other;
	if (spike.waiters <= lowest->waiters)
		return;
	memmove(lowest, lowest + 1, (size_t)(end - lowest - 1) * sizeof(*lowest));
	end[-1] = spike;
}

static void scan(struct spikes *spikes, const interval_array *intervals, const double *waiters,
		 double median)
{
	double rise = median + RISE_MIN;
	struct spike current = { 0 };
	unsigned int calm = 0;

	for (size_t at = 0; at < intervals->count; at++) {
		const struct interval *interval = &intervals->items[at];
		struct spike here = { interval->end, waiters[at] };
		bool ends_run = at + 1 == intervals->count || interval[1].start > interval->end;

		if (here.waiters > spikes->busiest.waiters)
			spikes->busiest = here;
		if (here.waiters >= median + rise && here.waiters > current.waiters)
			current = here;
		calm = here.waiters < median + rise / 2 ? calm + 1 : 0;
		if (current.end && (calm >= CALM_INTERVALS || ends_run)) {
			keep(spikes, current);
			current = (struct spike){ 0 };
		}
	}
}

int spikes_find(struct spikes *spikes, const struct store *store, const struct selection *selection,
		class_set classes)
{
	size_t count = store->intervals.count;
	double *waiters = calloc(2 * count + 1, sizeof(*waiters)), *sorted;

	*spikes = (struct spikes){ 0 };
	if (!waiters)
		return -ENOMEM;
	sorted = waiters + count;
	for (size_t at = 0; at < count; at++)
		sorted[at] = waiters[at] =
			timeline_waiters(&store->intervals.items[at], selection, classes);
	scan(spikes, &store->intervals, waiters, timeline_median(sorted, count));
	free(waiters);
	return 0;
}
