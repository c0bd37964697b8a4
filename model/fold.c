// SPDX-License-Identifier: MIT
#include "model/fold.h"

#include <errno.h>

#include "model/history.h"
#include "model/rank.h"

/* Waiting counts this much more while it is on the screen, so that old giants make way. */
#define RECENT_WEIGHT 64

static void rank_keys(const struct store *store, struct ranked *ranks)
{
	uint64_t now = store_newest(store)->end;

	for (uint32_t key = 0; key < store->keys.count; key++)
		ranks[key] = (struct ranked){ 0, key };
	array_for_each(slice, &store->slices) {
		bool shown =
			slice->start + STORE_WINDOW_MAX >= now ||
			(slice->end <= store->pin && slice->start + STORE_WINDOW_MAX >= store->pin);

		array_for_each(cell, &slice->cells)
			ranks[cell->key].value +=
				shown ? cell->tally.time : cell->tally.time / RECENT_WEIGHT;
	}
}

/*
 * Rebuilds the table of keys in place, and notes in @moved where each old key went. The table only
 * shrinks, so nothing is allocated and no key is overwritten before it is read.
 */
static void refill_keys(struct store *store, const struct ranked *ranks, uint32_t *moved)
{
	size_t count = store->keys.count;
	size_t folded = count - (store->limits.keys - store->limits.keys / 4);

	store->keys.count = 0;
	idmap_clear(&store->key_index);
	for (size_t rank = 0; rank < count; rank++)
		moved[ranks[rank].item] = rank < folded;
	for (size_t at = 0; at < count; at++) {
		const struct wait_key *old = &store->keys.items[at];
		struct wait_key key = moved[at] ? wait_key_folded(old) : *old;

		moved[at] = store_intern(store, &key);
	}
}

/* @cell_of_key is scratch space, whose stale entries are recognised by the cell they point to. */
static int rekey_slice(struct store *store, struct slice *slice, const uint32_t *moved,
		       uint32_t *cell_of_key)
{
	struct cell *cells = slice->cells.items;
	uint32_t kept = 0;
	int err = 0;

	slice->lost.detail = 0;
	array_for_each(cell, &slice->cells) {
		uint32_t key = moved[cell->key], at = cell_of_key[key];

		if (store->keys.items[key].lock == ID_OTHER)
			slice->lost.detail += cell->tally.count;
		if (at < kept && cells[at].key == key) {
			err = history_merge_cell(&cells[at], cell) ?: err;
		} else {
			cell->key = key;
			cell_of_key[key] = kept;
			cells[kept++] = *cell;
		}
	}
	store->cells -= slice->cells.count - kept;
	slice->cells.count = kept;
	array_shrink(&slice->cells);
	return err;
}

int fold_smallest(struct store *store)
{
	size_t count = store->keys.count;
	struct ranked *ranks = calloc(count, sizeof(*ranks));
	uint32_t *moved = calloc(2 * count, sizeof(*moved));
	int err = ranks && moved ? 0 : -ENOMEM;

	if (!err) {
		rank_keys(store, ranks);
		err = rank_sort(ranks, count);
	}
	if (!err) {
		refill_keys(store, ranks, moved);
		array_for_each(slice, &store->slices)
			err = rekey_slice(store, slice, moved, moved + count) ?: err;
		store->cell_of_key.count = 0;
	}
	free(ranks);
	free(moved);
	return err;
}
