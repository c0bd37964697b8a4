// SPDX-License-Identifier: MIT
#include "model/store/downsample.h"

#include <errno.h>

/* How many cells ahead a merge asks for histograms, which have long left the caches. */
#define LOOK_AHEAD 8

static void free_slice(struct store *store, struct slice *slice)
{
	store->cells -= slice->cells.count + history_extras(slice);
	array_for_each(cell, &slice->cells)
		histogram_free(&cell->lengths);
	array_free(&slice->cells);
	array_free(&slice->open);
	array_free(&slice->usage);
	array_free(&slice->hot);
}

void history_clear(struct store *store)
{
	array_for_each(slice, &store->slices)
		free_slice(store, slice);
	store->slices.count = 0;
	store->cell_of_key.count = 0;
	store->grain = 0;
}

int history_merge_cell(struct cell *into, struct cell *from)
{
	int err = histogram_merge(&into->lengths, &from->lengths);

	if (from->tally.count && from->tally.max >= into->tally.max)
		into->max_at = from->max_at;
	tally_merge(&into->tally, &from->tally);
	histogram_free(&from->lengths);
	return err;
}

/*
 * Makes cell_of_key describe @slice. The same slice is merged into again and again, so the index
 * is kept, and a merge costs only as much as the slice that is absorbed. Entries of keys that the
 * slice lacks are left over from other slices, and are recognised by the cell they point to.
 */
static int index_slice(struct store *store, const struct slice *slice)
{
	bool current = store->cell_of_key.count && store->indexed_start == slice->start;

	while (store->cell_of_key.count < store->keys.count)
		if (array_push(&store->cell_of_key, IDMAP_NONE))
			return -ENOMEM;
	for (uint32_t at = 0; !current && at < slice->cells.count; at++)
		store->cell_of_key.items[slice->cells.items[at].key] = at;
	store->indexed_start = slice->start;
	return 0;
}

/* The cell that the indexed @slice has for @key, or NULL. */
static struct cell *cell_of(const struct store *store, const struct slice *slice, uint32_t key)
{
	uint32_t at = store->cell_of_key.items[key];

	return at < slice->cells.count && slice->cells.items[at].key == key ?
		       &slice->cells.items[at] :
		       NULL;
}

/* Merges @from into the slice before it, and frees it. */
static int absorb(struct store *store, struct slice *into, struct slice *from)
{
	typeof(into->open) superseded = into->open;
	int err = index_slice(store, into);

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
			err = history_merge_cell(match, cell);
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
	tally_merge(&into->total, &from->total);
	into->open = from->open;
	from->open = superseded;
	free_slice(store, from);
	return err;
}

static bool over_limits(const struct store *store)
{
	return store->cells > store->limits.cells || store->slices.count > store->limits.slices;
}

/* The slice that takes in expired ones: the first, unless that would change a pinned window. */
static size_t sink_of(const struct store *store)
{
	if (!store->pin || store->slices.items[1].end + 2 * STORE_WINDOW_MAX <= store->pin)
		return 0;
	return store_slice_at(store, store->pin) + 1;
}

static int expire(struct store *store)
{
	uint64_t now = store_newest(store)->end;
	int err = 0;

	while (!err && store->slices.count > 2) {
		size_t sink = sink_of(store);
		struct slice *into = &store->slices.items[sink];

		if (sink + 2 >= store->slices.count)
			break;
		if (!over_limits(store) && into[1].end + store->limits.horizon > now)
			break;
		err = absorb(store, into, into + 1);
		array_remove(&store->slices, sink + 1, 1);
	}
	return err;
}

/* Merges the slices from @first on up to the grain. The newest always stays by itself. */
static int coarsen(struct store *store, size_t first)
{
	struct slice *into = &store->slices.items[first];
	struct slice *newest = store_newest(store);
	int err = 0;

	for (struct slice *next = into + 1; next < newest; next++) {
		if (!err && next->end - into->start <= store->grain)
			err = absorb(store, into, next);
		else
			*++into = *next;
	}
	*++into = *newest;
	store->slices.count = (size_t)(into - store->slices.items) + 1;
	return err;
}

int history_trim(struct store *store)
{
	int err;

	if (store->slices.count <= 2)
		return 0;
	if (store->limits.horizon)
		return expire(store);

	err = coarsen(store, store->slices.count - 3);
	while (!err && over_limits(store) && store->slices.count > 2) {
		if (store->grain > UINT64_MAX / 4)
			store->grain = UINT64_MAX;
		else
			store->grain = store->grain ? store->grain * 2 : 150 * MILLISECOND;
		err = coarsen(store, 0);
	}
	return err;
}
