// SPDX-License-Identifier: MIT
#include "model/data/sample.h"

#include <errno.h>

#include "model/data/detail.h"

int period_merge(struct period *into, const struct period *from)
{
	int err;

	if (!into->start && !into->end)
		into->start = from->start;
	into->end = from->end;
	into->wall = from->wall;
	into->own_cpu += from->own_cpu;
	activity_merge(&into->activity, &from->activity);
	losses_merge(&into->lost, &from->lost);
	into->open.count = 0;
	if (array_append(&into->open, from->open.items, from->open.count))
		return -ENOMEM;
	array_shrink(&into->open);
	err = usages_merge(&into->usage, &from->usage, into->start);
	err = err ?: holder_samples_merge(&into->holders, &from->holders);
	err = err ?: lock_turns_merge(&into->turns, &from->turns);
	return err ?: hotspots_merge(&into->hot, &from->hot);
}

void period_free(struct period *period)
{
	array_free(&period->open);
	array_free(&period->usage);
	array_free(&period->holders);
	array_free(&period->turns);
	array_free(&period->hot);
}

size_t period_size(const struct period *period)
{
	return period->open.count + period->usage.count + period->holders.count +
	       period->turns.count + period->hot.count;
}

int period_visit_ids(const struct period *period,
		     int (*visit)(enum name_kind kind, uint64_t id, void *context), void *context)
{
	int err = 0;

	array_for_each(wait, &period->open) {
		for (enum key_part part = 0; part < KEY_PARTS; part++)
			err = err ?: visit(key_part_kinds[part], wait->key.parts[part], context);
		err = err ?: visit(NAME_TASK, wait->holder, context);
	}
	array_for_each(usage, &period->usage)
		err = err ?: visit(NAME_CGROUP, usage->cgroup, context);
	array_for_each(seen, &period->holders) {
		err = err ?: visit(NAME_LOCK, seen->lock, context);
		err = err ?: visit(NAME_TASK, seen->holder, context);
		err = err ?: visit(NAME_STACK, seen->stack, context);
		err = err ?: visit(NAME_CAUSE, seen->cause, context);
	}
	array_for_each(turns, &period->turns)
		err = err ?: visit(NAME_LOCK, turns->lock, context);
	array_for_each(spot, &period->hot) {
		err = err ?: visit(NAME_STACK, spot->stack, context);
		err = err ?: visit(NAME_LOCK, spot->lock, context);
	}
	return err;
}

static int touch(enum name_kind kind, uint64_t id, void *names)
{
	name_table_touch(names, kind, id);
	return 0;
}

void period_touch_names(const struct period *period, struct name_table *names)
{
	period_visit_ids(period, touch, names);
}

struct sample *sample_new(void)
{
	return calloc(1, sizeof(struct sample));
}

void sample_free(struct sample *sample)
{
	if (!sample)
		return;
	array_for_each(entry, &sample->entries)
		histogram_free(&entry->lengths);
	array_free(&sample->entries);
	period_free(&sample->period);
	array_free(&sample->cpus);
	note_list_free(&sample->notes);
	name_table_free(&sample->names);
	idmap_free(&sample->index);
	free(sample);
}

/* Room beyond the limit, so that a source that has filled a sample can still complete it. */
#define KEYS_SLACK 16384

static uint64_t waits_lacking_detail(const struct sample *sample)
{
	uint64_t waits = 0;

	array_for_each(entry, &sample->entries)
		if (wait_key_lacks_detail(&entry->key))
			waits += entry->tally.count;
	return waits;
}

/* The index only shrinks, so it allocates nothing. */
static int merge_equal_keys(struct sample *sample)
{
	size_t kept = 0;
	int err = 0;

	idmap_clear(&sample->index);
	array_for_each(entry, &sample->entries) {
		uint32_t at = idmap_intern(&sample->index, wait_key_id(&entry->key), kept);

		if (at == kept) {
			sample->entries.items[kept++] = *entry;
		} else {
			err = entry_merge(&sample->entries.items[at], entry) ?: err;
			histogram_free(&entry->lengths);
		}
	}
	sample->entries.count = kept;
	return err;
}

int sample_make_room(struct sample *sample)
{
	struct sample_entry *entries = sample->entries.items;
	size_t count = sample->entries.count;
	uint64_t before = waits_lacking_detail(sample);
	struct weighted_key *keys;
	int err;

	if (count <= SAMPLE_KEYS_MAX / 2)
		return 0;
	keys = calloc(count, sizeof(*keys));
	if (!keys)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++)
		keys[i] = (struct weighted_key){ &entries[i].key, entries[i].tally.time };
	err = detail_reduce(keys, count, SAMPLE_KEYS_MAX / 2, &sample->names) ?:
		      merge_equal_keys(sample);
	free(keys);
	sample->lost.detail_in_sample += waits_lacking_detail(sample) - before;
	return err;
}

void sample_drop_unused_names(struct sample *sample)
{
	struct name_table *names = &sample->names;

	names->epoch++;
	array_for_each(name, &names->names)
		if (name->kind != NAME_TASK && name->kind != NAME_LOCK)
			name->used = names->epoch;
	array_for_each(entry, &sample->entries)
		name_table_touch_key(names, &entry->key);
	period_touch_names(&sample->period, names);
	name_table_sweep(names, names->epoch);
}

int sample_add(struct sample *sample, const struct sample_entry *waits)
{
	uint64_t id = wait_key_id(&waits->key);
	uint32_t at;

	if (sample->entries.count >= SAMPLE_KEYS_MAX + KEYS_SLACK && sample_make_room(sample))
		return -ENOMEM;
	if (array_reserve(&sample->entries, 1))
		return -ENOMEM;
	at = idmap_intern(&sample->index, id, sample->entries.count);
	if (at == IDMAP_NONE)
		return -ENOMEM;
	if (at == sample->entries.count)
		sample->entries.items[sample->entries.count++] =
			(struct sample_entry){ .key = waits->key };
	return entry_merge(&sample->entries.items[at], waits);
}

int sample_add_wait(struct sample *sample, const struct wait_key *key, uint64_t length,
		    uint64_t end, uint64_t time, uint64_t spin)
{
	struct sample_entry wait = { .key = *key,
				     .tally = { .time = time, .spin = spin },
				     .max_at = end };

	tally_count(&wait.tally, length);
	/* A first bin needs no memory. */
	histogram_add(&wait.lengths, bin_of(length), 1);
	return sample_add(sample, &wait);
}

int sample_merge(struct sample *into, const struct sample *from)
{
	int err = name_table_merge(&into->names, &from->names) ?:
			  note_list_merge(&into->notes, 0, &from->notes);

	if (!from->end)
		return err;

	array_for_each(entry, &from->entries)
		err = err ?: sample_add(into, entry);
	if (from->cpus.count)
		into->cpus.count = 0;
	err = err ?: array_append(&into->cpus, from->cpus.items, from->cpus.count);
	return err ?: period_merge(&into->period, &from->period);
}
