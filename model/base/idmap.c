// SPDX-License-Identifier: MIT
#include "model/base/idmap.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/hash.h"

struct idmap_slot {
	uint64_t id;
	uint32_t index;
	bool used;
};

static struct idmap_slot *probe(const struct idmap *map, uint64_t id)
{
	size_t mask = map->capacity - 1, at = (hash_add(HASH_SEED, id) >> 16) & mask;

	while (map->slots[at].used && map->slots[at].id != id)
		at = (at + 1) & mask;
	return &map->slots[at];
}

uint32_t idmap_get(const struct idmap *map, uint64_t id)
{
	const struct idmap_slot *slot = map->count ? probe(map, id) : NULL;

	return slot && slot->used ? slot->index : IDMAP_NONE;
}

int idmap_reserve(struct idmap *map, size_t count)
{
	struct idmap grown = { .count = map->count, .capacity = 16 };

	if (map->capacity && count <= map->capacity / 2)
		return 0;
	while (count > grown.capacity / 2)
		grown.capacity *= 2;
	grown.slots = calloc(grown.capacity, sizeof(*grown.slots));
	if (!grown.slots)
		return -ENOMEM;
	for (size_t i = 0; i < map->capacity; i++)
		if (map->slots[i].used)
			*probe(&grown, map->slots[i].id) = map->slots[i];
	free(map->slots);
	*map = grown;
	return 0;
}

uint32_t idmap_intern(struct idmap *map, uint64_t id, size_t next)
{
	struct idmap_slot *slot;

	if (idmap_reserve(map, map->count + 1))
		return IDMAP_NONE;
	slot = probe(map, id);
	if (!slot->used) {
		*slot = (struct idmap_slot){ id, (uint32_t)next, true };
		map->count++;
	}
	return slot->index;
}

void idmap_update(struct idmap *map, uint64_t id, size_t index)
{
	probe(map, id)->index = (uint32_t)index;
}

void idmap_clear(struct idmap *map)
{
	if (map->count)
		memset(map->slots, 0, map->capacity * sizeof(*map->slots));
	map->count = 0;
}

void idmap_free(struct idmap *map)
{
	free(map->slots);
	*map = (struct idmap){ 0 };
}
