// SPDX-License-Identifier: MIT
#include "model/store/evict.h"

#include <errno.h>
#include <sys/param.h>

#include "model/data/detail.h"
#include "model/store/downsample.h"

/* Waiting counts this much more while it is on the screen, so that old giants make way. */
#define RECENT_WEIGHT 64

static void weigh_keys(struct store *store, struct weighted_key *keys)
{
	uint64_t now = store_newest(store)->end;

	for (size_t key = 0; key < store->keys.count; key++)
		keys[key] = (struct weighted_key){ &store->keys.items[key], 0 };
	array_for_each(interval, &store->intervals) {
		bool shown = interval->start + STORE_WINDOW_MAX >= now ||
			     (interval->end <= store->pin &&
			      interval->start + STORE_WINDOW_MAX >= store->pin);

		array_for_each(cell, &interval->cells)
			keys[cell->key].weight +=
				shown ? cell->tally.time : cell->tally.time / RECENT_WEIGHT;
	}
}

/*
 * Rebuilds the table of keys in place, and notes in @moved where each old key went. The table only
 * shrinks, so nothing is allocated and no key is overwritten before it is read.
 */
static void merge_equal_keys(struct store *store, uint32_t *moved)
{
	size_t count = store->keys.count;

	store->keys.count = 0;
	idmap_clear(&store->key_index);
	for (size_t at = 0; at < count; at++)
		moved[at] = store_intern(store, &store->keys.items[at]);
}

/* @cell_of_key is scratch space, whose stale entries are recognised by the cell they point to. */
static int rekey_interval(struct store *store, struct interval *interval, const uint32_t *moved,
			  uint32_t *cell_of_key)
{
	struct cell *cells = interval->cells.items;
	uint64_t lacked_detail = interval->lost.detail;
	uint32_t kept = 0;
	int err = 0;

	interval->lost.detail = 0;
	array_for_each(cell, &interval->cells) {
		uint32_t key = moved[cell->key], at = cell_of_key[key];

		if (wait_key_lacks_detail(&store->keys.items[key]))
			interval->lost.detail += cell->tally.count;
		if (at < kept && cells[at].key == key) {
			err = downsample_merge_cell(&cells[at], cell) ?: err;
		} else {
			cell->key = key;
			cell_of_key[key] = kept;
			cells[kept++] = *cell;
		}
	}
	interval->lost.detail_in_history += interval->lost.detail - lacked_detail;
	store->cells -= interval->cells.count - kept;
	interval->cells.count = kept;
	array_shrink(&interval->cells);
	return err;
}

static int fold(struct store *store, size_t room)
{
	size_t count = store->keys.count;
	struct weighted_key *keys = calloc(count, sizeof(*keys));
	uint32_t *moved = calloc(2 * count, sizeof(*moved));
	int err = keys && moved ? 0 : -ENOMEM;

	if (!err) {
		weigh_keys(store, keys);
		err = detail_reduce(keys, count, room, &store->names);
	}
	if (!err) {
		merge_equal_keys(store, moved);
		array_for_each(interval, &store->intervals)
			err = rekey_interval(store, interval, moved, moved + count) ?: err;
		store->cell_of_key.count = 0;
	}
	free(keys);
	free(moved);
	return err;
}

int evict_make_room(struct store *store, const struct sample *sample)
{
	size_t limit = store->limits.keys, count = store->keys.count, fresh = 0, room;

	if (count + sample->entries.count <= limit)
		return 0;
	array_for_each(entry, &sample->entries)
		fresh += idmap_get(&store->key_index, wait_key_id(&entry->key)) == IDMAP_NONE;
	/* Any of the sample's keys may be one that is folded now, and then needs room again. */
	room = limit - MIN(limit / 4 + sample->entries.count, limit - limit / 4);
	return count + fresh > limit && count > room ? fold(store, room) : 0;
}
