// SPDX-License-Identifier: MIT
#include "model/store/evict.h"

#include <errno.h>

#include "model/data/detail.h"

/* Waits in the windows on screen weigh this much more, so that large old keys are evicted. */
#define RECENT_WEIGHT 64

static void weigh_keys(key_array *keys, const interval_array *intervals, uint64_t pin,
		       struct weighted_key *weighted)
{
	uint64_t now = intervals->items[intervals->count - 1].end;

	for (size_t key = 0; key < keys->count; key++)
		weighted[key] = (struct weighted_key){ &keys->items[key], 0 };
	array_for_each(interval, intervals) {
		bool shown = interval->start + STORE_WINDOW_MAX >= now ||
			     (interval->end <= pin && interval->start + STORE_WINDOW_MAX >= pin);

		array_for_each(entry, &interval->entries)
			weighted[entry->key].weight +=
				shown ? entry->tally.time : entry->tally.time / RECENT_WEIGHT;
	}
}

/*
 * Rebuilds the table of keys in place, and notes in @moved where each old key went. The table only
 * shrinks, so nothing is allocated and no key is overwritten before it is read.
 */
static void merge_equal_keys(key_array *keys, struct idmap *key_index, uint32_t *moved)
{
	size_t count = keys->count;

	keys->count = 0;
	idmap_clear(key_index);
	for (size_t at = 0; at < count; at++) {
		moved[at] = idmap_intern(key_index, wait_key_id(&keys->items[at]), keys->count);
		if (moved[at] == keys->count)
			keys->items[keys->count++] = keys->items[at];
	}
}

/*
 * Merges the entries whose keys have become equal. @entry_of_key is scratch space, in which a stale
 * index is recognised because it points at an entry with a different key.
 */
static int rekey_interval(const key_array *keys, struct interval *interval, const uint32_t *moved,
			  uint32_t *entry_of_key)
{
	struct interval_entry *entries = interval->entries.items;
	uint64_t lacked_detail = interval->lost.detail;
	uint32_t kept = 0;
	int err = 0;

	interval->lost.detail = 0;
	array_for_each(entry, &interval->entries) {
		uint32_t key = moved[entry->key], at = entry_of_key[key];

		if (wait_key_lacks_detail(&keys->items[key]))
			interval->lost.detail += entry->tally.count;
		if (at < kept && entries[at].key == key) {
			err = entry_merge(&entries[at], entry) ?: err;
			histogram_free(&entry->lengths);
		} else {
			entry->key = key;
			entry_of_key[key] = kept;
			entries[kept++] = *entry;
		}
	}
	interval->lost.detail_in_history += interval->lost.detail - lacked_detail;
	interval->entries.count = kept;
	array_shrink(&interval->entries);
	return err;
}

int evict_keys(key_array *keys, struct idmap *key_index, interval_array *intervals,
	       struct name_table *names, uint64_t pin, size_t room)
{
	size_t count = keys->count;
	struct weighted_key *weighted = calloc(count, sizeof(*weighted));
	uint32_t *moved = calloc(2 * count, sizeof(*moved));
	int err = weighted && moved ? 0 : -ENOMEM;

	if (!err) {
		weigh_keys(keys, intervals, pin, weighted);
		err = detail_reduce(weighted, count, room, names);
	}
	if (!err) {
		merge_equal_keys(keys, key_index, moved);
		array_for_each(interval, intervals)
			err = rekey_interval(keys, interval, moved, moved + count) ?: err;
	}
	free(weighted);
	free(moved);
	return err;
}
