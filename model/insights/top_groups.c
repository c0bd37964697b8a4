// SPDX-License-Identifier: MIT
#include "model/insights/top_groups.h"

#include <errno.h>

static void insert_group(struct top_groups *top, const struct wait_group *group)
{
	size_t room = ARRAY_SIZE(top->groups), at = room;

	while (at && top->groups[at - 1].time < group->time)
		at--;
	if (at < room) {
		memmove(&top->groups[at + 1], &top->groups[at], (room - at - 1) * sizeof(*group));
		top->groups[at] = *group;
	}
	top->time += group->time;
}

int top_groups_find(struct top_groups *top, const struct selection *selection, class_set classes,
		    group_id_fn *group_id, uint64_t argument)
{
	struct wait_group *groups = calloc(selection->items.count + 1, sizeof(*groups));
	struct idmap index = { 0 };

	*top = (struct top_groups){ 0 };
	if (!groups || idmap_reserve(&index, selection->items.count)) {
		free(groups);
		return -ENOMEM;
	}
	array_for_each(item, &selection->items) {
		uint64_t id;
		uint32_t at;

		if (!item->figures.tally.time || !(item->figures.classes & classes) ||
		    !wait_has_weight(item->key))
			continue;
		id = group_id(selection->store, item->key, argument);
		if (id == ID_OTHER)
			continue;
		at = idmap_intern(&index, id, index.count);
		if (!groups[at].key)
			groups[at] = (struct wait_group){ .id = id, .key = item->key };
		groups[at].time += item->figures.tally.time;
		groups[at].spin += item->figures.tally.spin;
	}
	for (size_t at = 0; at < index.count; at++)
		insert_group(top, &groups[at]);
	free(groups);
	idmap_free(&index);
	return 0;
}

uint64_t top_groups_by_part(const struct store *store, const struct wait_key *key, uint64_t part)
{
	(void)store;
	return id_is_fixed(key->parts[part]) || wait_key_is_partial(key, (enum key_part)part) ?
		       ID_OTHER :
		       key->parts[part];
}

uint64_t top_groups_by_holder(const struct store *store, const struct wait_key *key, uint64_t lock)
{
	(void)store;
	return key->lock != lock || key->holder == ID_NONE ? ID_OTHER : key->holder;
}
