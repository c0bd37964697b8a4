/* SPDX-License-Identifier: MIT */
/*
 * The one hash table: from a 64-bit id to a position in an array that the caller keeps.
 * A zeroed map is empty. There is no removal; owners compact their array and refill the map.
 */
#ifndef LOCKTOP_MODEL_BASE_IDMAP_H
#define LOCKTOP_MODEL_BASE_IDMAP_H

#include <stddef.h>
#include <stdint.h>

#define IDMAP_NONE UINT32_MAX

struct idmap {
	struct idmap_slot *slots;
	size_t count, capacity;
};

/* Returns the position of @id, or IDMAP_NONE. */
uint32_t idmap_get(const struct idmap *map, uint64_t id);

/* Returns the position of @id, which becomes @next if the id is new, or IDMAP_NONE without memory.
 */
uint32_t idmap_intern(struct idmap *map, uint64_t id, size_t next);

/* Replaces each id but UINT64_MAX with its position. New ones get the positions from map->count on.
 */
int idmap_number(struct idmap *map, uint64_t *ids, size_t count);

/* After this has returned 0, interning cannot fail until the map holds @count ids. */
int idmap_reserve(struct idmap *map, size_t count);

void idmap_clear(struct idmap *map);
void idmap_free(struct idmap *map);

#endif
