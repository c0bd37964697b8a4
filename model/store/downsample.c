// SPDX-License-Identifier: MIT
#include "model/store/downsample.h"

#include <errno.h>

/* How many cells ahead a merge asks for histograms, which have long left the caches. */
#define LOOK_AHEAD 8

static void free_interval(struct store *store, struct interval *interval)
{
	store->cells -= interval->cells.count + history_extras(interval);
	array_for_each(cell, &interval->cells)
		histogram_free(&cell->lengths);
	array_free(&interval->cells);
	array_free(&interval->open);
	array_free(&interval->usage);
	array_free(&interval->hot);
}

void downsample_clear(struct store *store)
{
	array_for_each(interval, &store->intervals)
		free_interval(store, interval);
	store->intervals.count = 0;
	store->cell_of_key.count = 0;
	store->resolution = 0;
}

int downsample_merge_cell(struct cell *into, struct cell *from)
{
	int err = histogram_merge(&into->lengths, &from->lengths);

	if (from->tally.count && from->tally.max >= into->tally.max)
		into->max_at = from->max_at;
	tally_merge(&into->tally, &from->tally);
	histogram_free(&from->lengths);
	return err;
}

/*
 * Makes cell_of_key describe @interval. The same interval is merged into again and again, so the
 * index is kept, and a merge costs only as much as the interval that is absorbed. Entries of keys
 * that the interval lacks are left over from other intervals, and are recognised by the cell they
 * point to.
 */
static int index_interval(struct store *store, const struct interval *interval)
{
	bool current = store->cell_of_key.count && store->indexed_start == interval->start;

	while (store->cell_of_key.count < store->keys.count)
		if (array_push(&store->cell_of_key, IDMAP_NONE))
			return -ENOMEM;
	for (uint32_t at = 0; !current && at < interval->cells.count; at++)
		store->cell_of_key.items[interval->cells.items[at].key] = at;
	store->indexed_start = interval->start;
	return 0;
}

/* The cell that the indexed @interval has for @key, or NULL. */
static struct cell *cell_of(const struct store *store, const struct interval *interval,
			    uint32_t key)
{
	uint32_t at = store->cell_of_key.items[key];

	return at < interval->cells.count && interval->cells.items[at].key == key ?
		       &interval->cells.items[at] :
		       NULL;
}

/* Merges @from into the interval before it, and frees it. */
static int absorb(struct store *store, struct interval *into, struct interval *from)
{
	typeof(into->open) superseded = into->open;
	int err = index_interval(store, into);

	array_for_each(cell, &from->cells) {
		struct cell *match;

		if (err)
			break;
		if (from->cells.items + from->cells.count - cell > LOOK_AHEAD &&
		    (match = cell_of(store, into, cell[LOOK_AHEAD].key))) {
			__builtin_prefetch(histogram_bins(&cell[LOOK_AHEAD].lengths));
			__builtin_prefetch(histogram_bins(&match->lengths));
		}
		match = cell_of(store, into, cell->key);
		if (match) {
			err = downsample_merge_cell(match, cell);
		} else if (!(err = array_push(&into->cells, *cell))) {
			store->cell_of_key.items[cell->key] = (uint32_t)into->cells.count - 1;
			cell->lengths = (struct histogram){ 0 };
			store->cells++;
		}
	}
	store->cells -= history_extras(into);
	err = err ?: usages_merge(&into->usage, &from->usage, into->start);
	err = err ?: hotspots_merge(&into->hot, &from->hot);
	store->cells += history_extras(into);
	into->end = from->end;
	into->wall = from->wall;
	into->own_cpu += from->own_cpu;
	losses_merge(&into->lost, &from->lost);
	for (enum wait_class class = 0; class < WAIT_CLASSES; class ++)
		tally_merge(&into->totals[class], &from->totals[class]);
	into->open = from->open;
	from->open = superseded;
	free_interval(store, from);
	return err;
}

static bool over_limits(const struct store *store)
{
	return store->cells > store->limits.cells ||
	       store->intervals.count > store->limits.intervals;
}

/* The interval that takes in expired ones: the first, unless that would change a pinned window. */
static size_t sink_of(const struct store *store)
{
	if (!store->pin || store->intervals.items[1].end + 2 * STORE_WINDOW_MAX <= store->pin)
		return 0;
	return store_interval_at(store, store->pin) + 1;
}

static int expire(struct store *store)
{
	uint64_t now = store_newest(store)->end;
	int err = 0;

	while (!err && store->intervals.count > 2) {
		size_t sink = sink_of(store);
		struct interval *into = &store->intervals.items[sink];

		if (sink + 2 >= store->intervals.count)
			break;
		if (!over_limits(store) && into[1].end + store->limits.horizon > now)
			break;
		err = absorb(store, into, into + 1);
		array_remove(&store->intervals, sink + 1, 1);
	}
	return err;
}

/* Merges the intervals from @first on up to the grain. The newest always stays by itself. */
static int coarsen(struct store *store, size_t first)
{
	struct interval *into = &store->intervals.items[first];
	struct interval *newest = store_newest(store);
	int err = 0;

	for (struct interval *next = into + 1; next < newest; next++) {
		if (!err && next->end - into->start <= store->resolution)
			err = absorb(store, into, next);
		else
			*++into = *next;
	}
	*++into = *newest;
	store->intervals.count = (size_t)(into - store->intervals.items) + 1;
	return err;
}

int downsample_trim(struct store *store)
{
	int err;

	if (store->intervals.count <= 2)
		return 0;
	if (store->limits.horizon)
		return expire(store);

	err = coarsen(store, store->intervals.count - 3);
	while (!err && over_limits(store) && store->intervals.count > 2) {
		if (store->resolution > UINT64_MAX / 4)
			store->resolution = UINT64_MAX;
		else
			store->resolution =
				store->resolution ? store->resolution * 2 : 150 * MILLISECOND;
		err = coarsen(store, 0);
	}
	return err;
}
