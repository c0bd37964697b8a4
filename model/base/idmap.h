/* SPDX-License-Identifier: MIT */
/*
 * A hash table from a 64-bit id to an index in an array that the caller keeps. A zeroed map is
 * empty. Ids cannot be removed; the owner compacts its array and refills the map. It is not locked,
 * so one thread uses it at a time.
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

/* Returns the index of @id, storing @next if the id is new. IDMAP_NONE means out of memory. */
uint32_t idmap_intern(struct idmap *map, uint64_t id, size_t next);

/* Changes the index of @id, which must be in the map. */
void idmap_update(struct idmap *map, uint64_t id, size_t index);

/* After this returns 0, idmap_intern() cannot fail until the map holds @count ids. */
int idmap_reserve(struct idmap *map, size_t count);

void idmap_clear(struct idmap *map);
void idmap_free(struct idmap *map);

#endif
