// SPDX-License-Identifier: MIT
#include "model/store.h"

#include <errno.h>

#include "model/fold.h"
#include "model/history.h"

/* A cgroup's removal can be announced a few samples before its last waits arrive. */
#define NAME_GRACE_SAMPLES 4
#define NAME_SLACK 4096

void store_init(struct store *store, struct store_limits limits)
{
	*store = (struct store){ .limits = limits, .names.epoch = NAME_GRACE_SAMPLES };
}

void store_reset(struct store *store)
{
	history_clear(store);
	store->keys.count = 0;
	idmap_clear(&store->key_index);
	store->pin = 0;
}

void store_free(struct store *store)
{
	store_reset(store);
	array_free(&store->slices);
	array_free(&store->keys);
	array_free(&store->cell_of_key);
	idmap_free(&store->key_index);
	catalog_free(&store->names);
	machine_free(&store->machine);
}

uint32_t store_intern(struct store *store, const struct wait_key *key)
{
	uint32_t at;

	if (array_reserve(&store->keys, 1))
		return IDMAP_NONE;
	at = idmap_intern(&store->key_index, wait_key_id(key), store->keys.count);
	if (at == store->keys.count)
		store->keys.items[store->keys.count++] = *key;
	return at;
}

static int fill_slice(struct store *store, struct slice *slice, struct sample *sample)
{
	if (array_reserve(&slice->cells, sample->entries.count))
		return -ENOMEM;
	array_for_each(entry, &sample->entries) {
		uint32_t key = store_intern(store, &entry->key);

		if (key == IDMAP_NONE)
			return -ENOMEM;
		slice->cells.items[slice->cells.count++] =
			(struct cell){ entry->tally, entry->lengths, entry->max_at, key };
		entry->lengths = (struct histogram){ 0 };
		store->cells++;
		tally_merge(&slice->total, &entry->tally);
		if (entry->key.lock == ID_OTHER)
			slice->lost.detail += entry->tally.count;
	}
	if (array_reserve(&slice->open, sample->open.count))
		return -ENOMEM;
	array_for_each(wait, &sample->open)
		slice->open.items[slice->open.count++] = *wait;
	store->cells += slice->open.count;
	return 0;
}

static int add_slice(struct store *store, struct sample *sample)
{
	struct slice slice = {
		.start = sample->start,
		.end = sample->end,
		.wall = sample->wall,
		.own_cpu = sample->own_cpu,
		/* Lost detail is counted from the keys, wherever they were folded. */
		.lost = { .waits = sample->lost.waits, .stacks = sample->lost.stacks },
	};
	int err = array_push(&store->slices, slice);

	if (!err)
		err = fill_slice(store, &store->slices.items[store->slices.count - 1], sample);
	if (!err && store->keys.count > store->limits.keys)
		err = fold_smallest(store);
	return err ?: history_trim(store);
}

static void touch_names(struct catalog *names, const struct wait_key *key)
{
	catalog_touch(names, NAME_LOCK, key->lock);
	catalog_touch(names, NAME_TASK, key->task);
	catalog_touch(names, NAME_TASK, key->holder);
	catalog_touch(names, NAME_CGROUP, key->cgroup);
	catalog_touch(names, NAME_CGROUP, key->holder_cgroup);
	catalog_touch(names, NAME_STACK, key->stack);
	catalog_touch(names, NAME_STACK, key->user_stack);
	catalog_touch(names, NAME_STACK, key->holder_stack);
}

/* Drops unused names once the catalog has grown by a quarter, so the cost is constant a name. */
static void sweep_names(struct store *store)
{
	struct catalog *names = &store->names;

	if (names->names.count <
	    store->names_after_sweep + store->names_after_sweep / 4 + NAME_SLACK)
		return;
	array_for_each(key, &store->keys)
		touch_names(names, key);
	array_for_each(slice, &store->slices) {
		array_for_each(wait, &slice->open) {
			touch_names(names, &wait->key);
			catalog_touch(names, NAME_TASK, wait->holder);
		}
	}
	catalog_sweep(names, names->epoch - NAME_GRACE_SAMPLES);
	store->names_after_sweep = names->names.count;
}

int store_add(struct store *store, struct sample *sample)
{
	int err = 0;

	array_for_each(name, &sample->names.names)
		err = err ?: catalog_set(&store->names, name);
	if (!err && sample->end) {
		err = add_slice(store, sample);
		sweep_names(store);
		store->names.epoch++;
	}
	sample_free(sample);
	return err;
}

size_t store_slice_at(const struct store *store, uint64_t time)
{
	size_t at = store->slices.count - 1;

	while (at && store->slices.items[at].end > time)
		at--;
	return at;
}
