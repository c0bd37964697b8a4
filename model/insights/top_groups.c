// SPDX-License-Identifier: MIT
/*
 * Finds the groups of waits that have the most waiting, for much less than a table would cost.
 */
#include <errno.h>
#include <string.h>

#include "model/insights/rules.h"

#define SIEVE_BITS 11

static size_t mesh_of(uint64_t id)
{
	return hash_add(HASH_SEED, id) >> (64 - SIEVE_BITS);
}

/*
 * Leaves in @ids each item's group, and returns the time of all. Groups that share a mesh of the
 * sieve are too small if their sum is, and get ID_OTHER, which spares most of the look-ups.
 */
static uint64_t sift(const struct selection *selection, grouping *group, uint64_t lock,
		     uint64_t *ids)
{
	uint64_t sieve[1 << SIEVE_BITS] = { 0 }, all = 0;

	for (size_t i = 0; i < selection->items.count; i++) {
		const struct selected *item = &selection->items.items[i];
		uint64_t time = item->figures.tally.time;

		ids[i] = time ? group(selection->store, item->key, lock) : ID_OTHER;
		if (ids[i] != ID_OTHER) {
			sieve[mesh_of(ids[i])] += time;
			all += time;
		}
	}
	for (size_t i = 0; i < selection->items.count; i++)
		if (sieve[mesh_of(ids[i])] < all / PORTION_PARTS)
			ids[i] = ID_OTHER;
	return all;
}

static int add(struct evidence *evidence, uint64_t id, const struct selected *item)
{
	uint32_t at = idmap_intern(&evidence->index, id, evidence->portions.count);

	if (at == IDMAP_NONE ||
	    (at == evidence->portions.count &&
	     array_push(&evidence->portions, (struct portion){ .id = id, .key = item->key })))
		return -ENOMEM;
	evidence->portions.items[at].time += item->figures.tally.time;
	evidence->portions.items[at].spin += item->figures.tally.spin;
	return 0;
}

static void offer(struct portion *best, size_t room, const struct portion *portion)
{
	size_t at = room;

	while (at && best[at - 1].time < portion->time)
		at--;
	if (at < room) {
		memmove(&best[at + 1], &best[at], (room - at - 1) * sizeof(*best));
		best[at] = *portion;
	}
}

uint64_t top_groups_find(struct evidence *evidence, grouping *group, uint64_t lock,
			 struct portion *best, size_t room)
{
	const struct selection *selection = evidence->selection;
	size_t count = selection->items.count;
	uint64_t all = 0;
	int err = array_reserve(&evidence->ids, count);

	memset(best, 0, room * sizeof(*best));
	evidence->portions.count = 0;
	idmap_clear(&evidence->index);
	if (!err)
		all = sift(selection, group, lock, evidence->ids.items);
	for (size_t i = 0; !err && i < count; i++)
		if (evidence->ids.items[i] != ID_OTHER)
			err = add(evidence, evidence->ids.items[i], &selection->items.items[i]);
	array_for_each(portion, &evidence->portions)
		offer(best, room, portion);
	evidence->err = evidence->err ?: err;
	return all;
}
