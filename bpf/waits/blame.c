// SPDX-License-Identifier: MIT
#include "bpf/waits/blame.h"

#include <errno.h>

#include "bpf/core/source.h"
#include "model/data/entry_split.h"

/* A drain has a dozen ticks, unless it is late. */
#define HOLDERS_MAX 16

static uint64_t list_id(enum sighting_list list, uint64_t lock, uint8_t type, uint64_t waiter)
{
	return hash_add(hash_pair(lock, type), list == SIGHTINGS_OF_WAITER ? waiter : ID_NONE);
}

static struct sighting *sighting_at(const struct blame *blame, uint32_t at)
{
	return at == IDMAP_NONE ? NULL : &blame->sightings.items[at];
}

static struct sighting *first_of(const struct blame *blame, enum sighting_list list,
				 const struct wait_key *key)
{
	return sighting_at(
		blame, idmap_get(&blame->lists, list_id(list, key->lock, key->type, key->task)));
}

static struct sighting *next_of(const struct blame *blame, enum sighting_list list,
				const struct sighting *sighting)
{
	return sighting_at(blame, sighting->next[list]);
}

/* Puts the newest sighting at the end of its @list, unless that already has one of this tick. */
static int link_newest(struct blame *blame, enum sighting_list list)
{
	uint32_t at = (uint32_t)blame->sightings.count - 1;
	struct sighting *newest = sighting_at(blame, at), *first, *last;
	const struct holder_observation *seen = &newest->seen;

	newest->next[list] = IDMAP_NONE;
	newest->last[list] = at;
	first = sighting_at(blame,
			    idmap_intern(&blame->lists,
					 list_id(list, seen->lock, seen->type, seen->waiter), at));
	if (!first)
		return -ENOMEM;
	last = sighting_at(blame, first->last[list]);
	if (last->time != newest->time)
		last->next[list] = first->last[list] = at;
	return 0;
}

static int add_tick(struct blame *blame, const struct holder_tick *tick)
{
	int err = 0;

	for (uint32_t at = 0; !err && at < tick->count; at++) {
		const struct sighting sighting = { .seen = tick->observations[at],
						   .time = tick->time };

		if (sighting.seen.holder == ID_NONE || sighting.seen.holder == sighting.seen.waiter)
			continue;
		err = array_push(&blame->sightings, sighting);
		for (enum sighting_list list = 0; list < SIGHTING_LISTS; list++)
			err = err ?: link_newest(blame, list);
	}
	return err;
}

int blame_read(struct blame *blame, const struct holder_tick *ticks, size_t count)
{
	int err = 0;

	blame->sightings.count = 0;
	idmap_clear(&blame->lists);
	for (size_t at = 0; !err && at < count; at++)
		err = add_tick(blame, &ticks[at]);
	return err;
}

/*
 * All waiters of one type are behind the same holder of a kernel lock, so a tick need not have
 * looked at this one. Which file lock is in the way depends on who asks.
 */
static enum sighting_list list_for(const struct wait_key *key)
{
	return source_of(key->type)->locks_record_holder ? SIGHTINGS_OF_LOCK : SIGHTINGS_OF_WAITER;
}

static const struct sighting *skip_to_wait(const struct blame *blame, const struct slot *slot,
					   uint64_t end, const struct sighting *sighting)
{
	const struct wait_key *key = &slot->labels.key;

	while (sighting && (sighting->time < slot->start || sighting->seen.holder == key->task))
		sighting = next_of(blame, list_for(key), sighting);
	return sighting && sighting->time <= end ? sighting : NULL;
}

const struct sighting *blame_first(struct blame *blame, const struct slot *slot, uint64_t end)
{
	const struct wait_key *key = &slot->labels.key;

	for (struct sighting *sighting = first_of(blame, SIGHTINGS_OF_WAITER, key); sighting;
	     sighting = next_of(blame, SIGHTINGS_OF_WAITER, sighting))
		sighting->followed |= sighting->seen.start == slot->start;
	return skip_to_wait(blame, slot, end, first_of(blame, list_for(key), key));
}

const struct sighting *blame_next(const struct blame *blame, const struct slot *slot, uint64_t end,
				  const struct sighting *sighting)
{
	return skip_to_wait(blame, slot, end,
			    next_of(blame, list_for(&slot->labels.key), sighting));
}

void blame_assign(struct wait_labels *labels, const struct sighting *sighting)
{
	const struct wait_labels found = {
		.key = { .holder = sighting->seen.holder,
			 .holder_cgroup = sighting->seen.holder_cgroup,
			 .flags = sighting->seen.uncertain ? WAIT_UNCERTAIN : 0 },
		.holder = sighting->seen.label,
	};

	wait_labels_set_holder(labels, &found);
}

struct holder_shares {
	const struct sighting *holders[HOLDERS_MAX];
	uint64_t ticks[HOLDERS_MAX];
	size_t count;
};

/*
 * Counts the sightings of the waits of @key, for each holder. Only those of waits with the same
 * first holder count unless @any is set, so waits that never changed holder stay exact.
 */
static void count_sightings(struct holder_shares *shares, const struct blame *blame,
			    const struct wait_key *key, bool any)
{
	for (struct sighting *sighting = first_of(blame, SIGHTINGS_OF_WAITER, key); sighting;
	     sighting = next_of(blame, SIGHTINGS_OF_WAITER, sighting)) {
		size_t at = 0;

		if (!any && (sighting->followed || sighting->seen.first_holder != key->holder))
			continue;
		while (at < shares->count &&
		       shares->holders[at]->seen.holder != sighting->seen.holder)
			at++;
		if (at == HOLDERS_MAX)
			continue;
		if (at == shares->count)
			shares->ticks[shares->count++] = 0;
		shares->holders[at] = sighting;
		shares->ticks[at]++;
	}
}

void blame_add_waits(const struct blame *blame, struct sample_builder *builder,
		     const struct wait_labels *labels, const struct sample_entry *waits,
		     uint64_t weight)
{
	struct sample_entry entries[HOLDERS_MAX];
	struct holder_shares shares;
	struct wait_labels moved[HOLDERS_MAX];
	int err;

	shares.count = 0;
	if (labels && !waits->key.partial) {
		count_sightings(&shares, blame, &waits->key, false);
		if (!shares.count && waits->key.holder == ID_NONE)
			count_sightings(&shares, blame, &waits->key, true);
	}
	if (!shares.count) {
		builder_add(builder, labels, waits, weight);
		return;
	}
	for (size_t at = 0; at < shares.count; at++) {
		moved[at] = *labels;
		blame_assign(&moved[at], shares.holders[at]);
		entries[at] = (struct sample_entry){ .key = moved[at].key };
	}
	err = entry_split(waits, entries, shares.ticks, shares.count);
	for (size_t at = 0; at < shares.count; at++) {
		if (!err && entries[at].tally.count) {
			builder_add(builder, &moved[at], &entries[at], weight);
			weight = 0;
		}
		histogram_free(&entries[at].lengths);
	}
	builder->err = builder->err ?: err;
}

void blame_free(struct blame *blame)
{
	array_free(&blame->sightings);
	idmap_free(&blame->lists);
}
