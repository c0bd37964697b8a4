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

int top_groups_find(struct top_groups *top, const struct selection *selection,
		    enum wait_class class, group_id_fn *group_id, uint64_t lock)
{
	ARRAY(struct wait_group) groups = { 0 };
	struct idmap index = { 0 };
	int err = 0;

	*top = (struct top_groups){ 0 };
	if (idmap_reserve(&index, selection->items.count))
		return -ENOMEM;
	array_for_each(item, &selection->items) {
		uint64_t id = group_id(selection->store, item->key, lock);
		uint32_t at;

		if (id == ID_OTHER || !item->figures.tally.time ||
		    wait_types[item->key->type].class != class)
			continue;
		at = idmap_intern(&index, id, groups.count);
		if (at == groups.count)
			err = array_push(&groups,
					 (struct wait_group){ .id = id, .key = item->key });
		if (at == IDMAP_NONE || err) {
			err = -ENOMEM;
			break;
		}
		groups.items[at].time += item->figures.tally.time;
		groups.items[at].spin += item->figures.tally.spin;
	}
	array_for_each(group, &groups)
		insert_group(top, group);
	array_free(&groups);
	idmap_free(&index);
	return err;
}
