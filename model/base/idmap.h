/* SPDX-License-Identifier: MIT */
/*
 * The one hash table: from a 64-bit id to a index in an array that the caller keeps.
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

/* Returns the index of @id, or IDMAP_NONE. */
uint32_t idmap_get(const struct idmap *map, uint64_t id);

/* Returns the index of @id, which becomes @next if the id is new, or IDMAP_NONE without memory.
 */
uint32_t idmap_intern(struct idmap *map, uint64_t id, size_t next);

/* Changes the index of @id, which must be in the map. */
void idmap_update(struct idmap *map, uint64_t id, size_t index);

/* After this has returned 0, interning cannot fail until the map holds @count ids. */
int idmap_reserve(struct idmap *map, size_t count);

void idmap_clear(struct idmap *map);
void idmap_free(struct idmap *map);

#endif
