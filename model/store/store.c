// SPDX-License-Identifier: MIT
#include "model/store/store.h"

#include <errno.h>
#include <malloc.h>
#include <sys/param.h>

#include "model/store/evict.h"
#include "model/store/labels.h"

/* Names are swept only after at least this many have been added. */
#define NAME_SLACK 4096

void store_init(struct store *store, struct store_limits limits)
{
	*store = (struct store){ .limits = limits, .names.epoch = STORE_GRACE_SAMPLES };
}

void store_reset(struct store *store)
{
	array_for_each(interval, &store->intervals)
		interval_free(interval);
	store->intervals.count = 0;
	downsample_free(&store->downsampler);
	store->keys.count = 0;
	idmap_clear(&store->key_index);
	store->pin = 0;
}

void store_free(struct store *store)
{
	store_reset(store);
	array_free(&store->intervals);
	array_free(&store->keys);
	array_free(&store->lock_name_cache);
	idmap_free(&store->key_index);
	name_table_free(&store->names);
	machine_free(&store->machine);
}

const struct name *store_lock_name(const struct store *store, const struct wait_key *key)
{
	size_t at = ((uintptr_t)key - (uintptr_t)store->keys.items) / sizeof(*key);
	uint32_t *cached =
		at < store->lock_name_cache.count ? &store->lock_name_cache.items[at] : NULL;
	const struct name *names = store->names.names.items, *name;

	/* Keys and names both move, so check the cached index. */
	if (cached && *cached < store->names.names.count && names[*cached].id == key->lock &&
	    names[*cached].kind == NAME_LOCK)
		return &names[*cached];
	name = name_table_find(&store->names, NAME_LOCK, key->lock);
	if (cached && name)
		*cached = (uint32_t)(name - names);
	return name;
}

/* If the keys of @sample do not fit, evicts enough of the store's keys to leave room to spare. */
static int make_room(struct store *store, const struct sample *sample)
{
	size_t limit = store->limits.keys, count = store->keys.count, new_keys = 0, room;
	int err;

	if (count + sample->entries.count <= limit)
		return 0;
	array_for_each(entry, &sample->entries)
		new_keys += idmap_get(&store->key_index, wait_key_id(&entry->key)) == IDMAP_NONE;
	/* Any of the sample's keys may be evicted now, and would then need room again. */
	room = limit - MIN(limit / 4 + sample->entries.count, limit - limit / 4);
	if (count + new_keys <= limit || count <= room)
		return 0;
	err = evict_keys(&store->keys, &store->key_index, &store->intervals, &store->names,
			 store->pin, room);
	downsample_recount(&store->downsampler, &store->intervals);
	return err;
}

/* Moves the histograms out of @sample. */
static int fill_interval(struct store *store, struct interval *interval, struct sample *sample)
{
	if (period_merge(&interval->period, &sample->period) ||
	    array_reserve(&interval->entries, sample->entries.count) ||
	    idmap_reserve(&store->key_index, sample->entries.count))
		return -ENOMEM;
	/* Count lost detail from the keys, which show it whichever stage dropped it. */
	interval->lost.detail = 0;
	array_for_each(entry, &sample->entries) {
		uint32_t key = array_reserve(&store->keys, 1) ?
				       IDMAP_NONE :
				       idmap_intern(&store->key_index, wait_key_id(&entry->key),
						    store->keys.count);

		if (key == IDMAP_NONE)
			return -ENOMEM;
		if (key == store->keys.count)
			store->keys.items[store->keys.count++] = entry->key;
		interval->entries.items[interval->entries.count++] =
			(struct interval_entry){ entry->tally, entry->lengths, entry->max_at, key };
		entry->lengths = (struct histogram){ 0 };
		tally_merge(&interval->totals[wait_types[entry->key.type].class], &entry->tally);
		if (wait_key_lacks_detail(&entry->key))
			interval->lost.detail += entry->tally.count;
	}
	return 0;
}

static int add_interval(struct store *store, struct sample *sample)
{
	int err = make_room(store, sample) ?: array_push(&store->intervals, (struct interval){ 0 });

	if (err)
		return err;
	err = fill_interval(store, store_newest(store), sample);
	if (!err)
		err = labels_update(&store->names, store->keys.items, store_newest(store),
				    &store->machine);
	while (!err && store->lock_name_cache.count < store->keys.count)
		err = array_push(&store->lock_name_cache, 0);
	return downsample(&store->downsampler, &store->intervals, &store->limits, store->pin) ?:
												err;
}

/* Drops unused names each time the table has grown by a quarter, for a constant cost per name. */
static void sweep_names(struct store *store)
{
	struct name_table *names = &store->names;
	uint64_t oldest = MIN(store->earlier_mark, names->epoch + 1 - STORE_GRACE_SAMPLES);
	bool any_old = false;

	if (names->names.count <
	    store->names_after_sweep + store->names_after_sweep / 4 + NAME_SLACK)
		return;
	store->names_after_sweep = names->names.count;
	array_for_each(name, &names->names)
		any_old |= name->used < oldest;
	if (!any_old)
		return;
	array_for_each(key, &store->keys)
		name_table_touch_key(names, key);
	array_for_each(interval, &store->intervals)
		period_touch_names(&interval->period, names);
	name_table_sweep(names, oldest);
	store->names_after_sweep = names->names.count;
	/* Return the memory to the kernel, so that it falls again after a burst. */
	malloc_trim(0);
}

static void age_names(struct store *store)
{
	store->names.epoch++;
	if (store->names_after_mark < STORE_GRACE_NAMES)
		return;
	store->earlier_mark = store->mark;
	store->mark = store->names.epoch;
	store->names_after_mark = 0;
}

int store_add(struct store *store, struct sample *sample)
{
	int err = name_table_merge(&store->names, &sample->names);

	store->names_after_mark += sample->names.names.count;
	if (!err)
		err = note_list_merge(&store->machine.notes, store->machine.start_notes,
				      &sample->notes);
	if (!err && sample->cpus.count)
		err = machine_update_cpus(&store->machine, &sample->cpus);
	if (!err && sample->end) {
		err = add_interval(store, sample);
		sweep_names(store);
		age_names(store);
	}
	if (!err && sample->names.names.count)
		err = labels_catch_up(&store->names, store->keys.items, store->keys.count);
	sample_free(sample);
	return err;
}

struct name_copy {
	const struct name_table *from;
	struct name_table *to;
};

static int copy_name(enum name_kind kind, uint64_t id, void *context)
{
	const struct name_copy *copy = context;
	const struct name *name = id_is_fixed(id) ? NULL : name_table_find(copy->from, kind, id);

	return name && !name_table_find(copy->to, kind, id) ? name_table_set(copy->to, name) : 0;
}

int store_copy_interval(const struct store *store, const struct interval *interval,
			struct sample *sample)
{
	struct name_copy names = { &store->names, &sample->names };
	int err = period_merge(&sample->period, &interval->period);

	array_for_each(entry, &interval->entries) {
		const struct sample_entry copy = { store->keys.items[entry->key], entry->tally,
						   entry->lengths, entry->max_at };

		err = err ?: sample_add(sample, &copy);
		for (enum key_part part = 0; part < KEY_PARTS; part++)
			err = err ?: copy_name(key_part_kinds[part], copy.key.parts[part], &names);
	}
	err = err ?: period_visit_ids(&interval->period, copy_name, &names);
	return err || interval != store_newest(store) ? err : store_copy_updates(store, sample);
}

int store_copy_updates(const struct store *store, struct sample *sample)
{
	int err = 0;

	array_for_each(name, &store->names.names)
		if (name->changed + 1 >= store->names.epoch)
			err = err ?: name_table_set(&sample->names, name);
	for (size_t i = store->machine.start_notes; i < store->machine.notes.count; i++)
		err = err ?: note_list_update(&sample->notes, 0, store->machine.notes.items[i]);
	sample->cpus.count = 0;
	return err   ?:
		       array_append(&sample->cpus, store->machine.cpus.items,
				    store->machine.cpus.count);
}

size_t store_interval_at(const struct store *store, uint64_t time)
{
	return interval_find(&store->intervals, time);
}
