// SPDX-License-Identifier: MIT
#include "model/sample.h"

#include <errno.h>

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
	array_free(&sample->open);
	array_free(&sample->usage);
	array_free(&sample->hot);
	array_free(&sample->cpus);
	note_list_free(&sample->notes);
	catalog_free(&sample->names);
	idmap_free(&sample->index);
	free(sample);
}

static struct sample_entry *entry_for(struct sample *sample, struct wait_key key)
{
	uint64_t id = wait_key_id(&key);
	uint32_t at;

	if (sample->entries.count >= SAMPLE_KEYS_MAX &&
	    idmap_get(&sample->index, id) == IDMAP_NONE) {
		key = wait_key_folded(&key);
		id = wait_key_id(&key);
	}
	if (array_reserve(&sample->entries, 1))
		return NULL;
	at = idmap_intern(&sample->index, id, sample->entries.count);
	if (at == IDMAP_NONE)
		return NULL;
	if (at == sample->entries.count)
		sample->entries.items[sample->entries.count++] =
			(struct sample_entry){ .key = key };
	return &sample->entries.items[at];
}

int sample_add(struct sample *sample, const struct sample_entry *waits)
{
	struct sample_entry *entry = entry_for(sample, waits->key);

	if (!entry)
		return -ENOMEM;
	if (waits->tally.count && waits->tally.max >= entry->tally.max)
		entry->max_at = waits->max_at;
	tally_merge(&entry->tally, &waits->tally);
	return histogram_merge(&entry->lengths, &waits->lengths);
}

int sample_add_wait(struct sample *sample, const struct wait_key *key, uint64_t length,
		    uint64_t end, uint64_t time, uint64_t spin)
{
	struct sample_entry wait = { .key = *key,
				     .tally = { .time = time, .spin = spin },
				     .max_at = end };

	tally_count(&wait.tally, length);
	/* A first bin needs no memory. */
	histogram_add(&wait.lengths, bucket_of(length), 1);
	return sample_add(sample, &wait);
}

int sample_merge(struct sample *into, const struct sample *from)
{
	int err = catalog_merge(&into->names, &from->names) ?:
			  note_list_merge(&into->notes, 0, &from->notes);

	if (!from->end)
		return err;

	into->end = from->end;
	into->wall = from->wall;
	into->own_cpu += from->own_cpu;
	losses_merge(&into->lost, &from->lost);
	array_for_each(entry, &from->entries)
		err = err ?: sample_add(into, entry);
	into->open.count = 0;
	array_for_each(wait, &from->open)
		err = err ?: array_push(&into->open, *wait);
	if (from->cpus.count)
		into->cpus.count = 0;
	array_for_each(place, &from->cpus)
		err = err ?: array_push(&into->cpus, *place);
	err = err ?: usages_merge(&into->usage, &from->usage, into->start);
	return err ?: hotspots_merge(&into->hot, &from->hot);
}
