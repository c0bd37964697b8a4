// SPDX-License-Identifier: MIT
#include "model/store/downsample.h"

#include <errno.h>

/* The first step when the intervals of a whole run have to merge. */
#define FIRST_RESOLUTION (150 * MILLISECOND)

/* A time this many times shorter than the resolution does not show. */
#define NEGLIGIBLE 1024

static int index_entry(struct downsampler *state, const struct interval *interval, size_t at)
{
	uint32_t key = interval->entries.items[at].key;

	while (state->entry_of_key.count <= key)
		if (array_push(&state->entry_of_key, IDMAP_NONE))
			return -ENOMEM;
	state->entry_of_key.items[key] = (uint32_t)at;
	return 0;
}

/*
 * Makes entry_of_key describe @interval. The same interval is merged into again and again, so the
 * index is kept between merges, and a merge costs only as much as the interval that is absorbed.
 */
static int index_interval(struct downsampler *state, const struct interval *interval)
{
	int err = 0;

	if (state->entry_of_key.count && state->indexed_start == interval->start)
		return 0;
	state->indexed_start = interval->start;
	for (size_t at = 0; !err && at < interval->entries.count; at++)
		err = index_entry(state, interval, at);
	return err;
}

/* Merges or moves @entry into the indexed interval @into. */
static int absorb_entry(struct downsampler *state, struct interval *into,
			struct interval_entry *entry)
{
	uint32_t at = entry->key < state->entry_of_key.count ?
			      state->entry_of_key.items[entry->key] :
			      IDMAP_NONE;

	/* An index left over from another interval points at an entry with a different key. */
	if (at < into->entries.count && into->entries.items[at].key == entry->key)
		return entry_merge(&into->entries.items[at], entry);
	if (array_push(&into->entries, *entry))
		return -ENOMEM;
	entry->lengths = (struct histogram){ 0 };
	return index_entry(state, into, into->entries.count - 1);
}

/* Merges @from into the interval before it, and frees @from. */
static int absorb(struct downsampler *state, struct interval *into, struct interval *from)
{
	int err = index_interval(state, into);

	state->size -= interval_size(into) + interval_size(from);
	array_for_each(entry, &from->entries)
		err = err ?: absorb_entry(state, into, entry);
	err = period_merge(&into->period, &from->period) ?: err;
	for_each_class(class, CLASS_SET_ALL)
		tally_merge(&into->totals[class], &from->totals[class]);
	state->size += interval_size(into);
	interval_free(from);
	return err;
}

static bool over_limits(const struct downsampler *state, const interval_array *intervals,
			const struct store_limits *limits)
{
	return state->size > limits->entries || intervals->count > limits->intervals;
}

/* Merges the oldest intervals into the first, or into a later one that no pinned window uses. */
static int expire(struct downsampler *state, interval_array *intervals,
		  const struct store_limits *limits, uint64_t pin)
{
	uint64_t now = intervals->items[intervals->count - 1].end;
	int err = 0;

	while (!err && intervals->count > 2) {
		bool pinned = pin && intervals->items[1].end + 2 * STORE_WINDOW_MAX > pin;
		size_t at = pinned ? interval_find(intervals, pin) + 1 : 0;
		struct interval *into = &intervals->items[at];

		if (at + 2 >= intervals->count)
			break;
		if (!over_limits(state, intervals, limits) && into[1].end + limits->horizon > now)
			break;
		err = absorb(state, into, into + 1);
		array_remove(intervals, at + 1, 1);
	}
	return err;
}

static uint64_t distance(uint64_t one, uint64_t other)
{
	return one > other ? one - other : other - one;
}

/* A gap in a recording or a step of the wall clock parts two intervals until it is negligible. */
static bool can_merge(const struct interval *into, const struct interval *next, uint64_t resolution)
{
	uint64_t gap = distance(next->start, into->end);
	uint64_t step = distance(next->wall - into->wall + into->end, next->end);

	if (resolution == UINT64_MAX)
		return true;
	return next->end - into->start <= resolution && gap <= resolution / NEGLIGIBLE &&
	       step <= resolution / NEGLIGIBLE + SECOND;
}

/* Merges the intervals from index @first on, up to the resolution. The newest is left alone. */
static int coarsen(struct downsampler *state, interval_array *intervals, size_t first)
{
	struct interval *into = &intervals->items[first];
	struct interval *newest = &intervals->items[intervals->count - 1];
	int err = 0;

	for (struct interval *next = into + 1; next < newest; next++) {
		if (!err && can_merge(into, next, state->resolution))
			err = absorb(state, into, next);
		else
			*++into = *next;
	}
	*++into = *newest;
	intervals->count = (size_t)(into - intervals->items) + 1;
	return err;
}

int downsample(struct downsampler *state, interval_array *intervals,
	       const struct store_limits *limits, uint64_t pin)
{
	int err;

	state->size += interval_size(&intervals->items[intervals->count - 1]);
	if (intervals->count <= 2)
		return 0;
	if (limits->horizon)
		return expire(state, intervals, limits, pin);

	err = coarsen(state, intervals, intervals->count - 3);
	while (!err && over_limits(state, intervals, limits) && intervals->count > 2) {
		if (state->resolution > UINT64_MAX / 4)
			state->resolution = UINT64_MAX;
		else
			state->resolution =
				state->resolution ? state->resolution * 2 : FIRST_RESOLUTION;
		err = coarsen(state, intervals, 0);
	}
	return err;
}

void downsample_recount(struct downsampler *state, const interval_array *intervals)
{
	state->entry_of_key.count = state->size = 0;
	array_for_each(interval, intervals)
		state->size += interval_size(interval);
}

void downsample_free(struct downsampler *state)
{
	array_free(&state->entry_of_key);
	*state = (struct downsampler){ 0 };
}
