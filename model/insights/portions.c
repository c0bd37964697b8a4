// SPDX-License-Identifier: MIT
/*
 * Finds the groups of waits that have the most waiting, for much less than a table would cost.
 */
#include <errno.h>
#include <string.h>

#include "model/insights/rules.h"

/* Leaves in @ids the position of each item's group, or ID_OTHER. */
static int number_groups(struct evidence *evidence, grouping *group, uint64_t lock, uint64_t *ids)
{
	const struct selection *selection = evidence->selection;

	array_for_each(item, &selection->items)
		ids[item - selection->items.items] =
			item->figures.tally.time ? group(selection->store, item->key, lock) :
						   ID_OTHER;
	idmap_clear(&evidence->index);
	return idmap_number(&evidence->index, ids, selection->items.count);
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

uint64_t portions_rank(struct evidence *evidence, grouping *group, uint64_t lock,
		       struct portion *best, size_t room)
{
	const struct selection *selection = evidence->selection;
	size_t count = selection->items.count;
	uint64_t all = 0;

	memset(best, 0, room * sizeof(*best));
	evidence->portions.count = 0;
	if (array_reserve(&evidence->ids, count) || array_reserve(&evidence->portions, count) ||
	    number_groups(evidence, group, lock, evidence->ids.items)) {
		evidence->err = -ENOMEM;
		return 0;
	}
	for (size_t i = 0; i < count; i++) {
		const struct selected *item = &selection->items.items[i];
		uint64_t at = evidence->ids.items[i];

		if (at == ID_OTHER)
			continue;
		if (at == evidence->portions.count)
			evidence->portions.items[evidence->portions.count++] =
				(struct portion){ .key = item->key };
		evidence->portions.items[at].time += item->figures.tally.time;
		evidence->portions.items[at].spin += item->figures.tally.spin;
		all += item->figures.tally.time;
	}
	array_for_each(portion, &evidence->portions)
		offer(best, room, portion);
	for (size_t i = 0; i < room && best[i].key; i++)
		best[i].id = group(selection->store, best[i].key, lock);
	return all;
}
