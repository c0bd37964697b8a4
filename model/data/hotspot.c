// SPDX-License-Identifier: MIT
#include "model/data/hotspot.h"

#include <errno.h>

#include "model/base/hash.h"
#include "model/base/idmap.h"
#include "model/data/wait.h"

static uint64_t identity_of(const struct hotspot *spot)
{
	return hash_add(hash_pair(spot->stack, spot->in_lock), spot->lock);
}

int hotspots_merge(hotspots *into, const hotspots *from)
{
	struct idmap index = { 0 };

	if (!from->count)
		return 0;
	if (array_reserve(into, from->count) || idmap_reserve(&index, into->count + from->count))
		return -ENOMEM;
	for (size_t at = 0; at < into->count; at++)
		idmap_intern(&index, identity_of(&into->items[at]), at);
	array_for_each(each, from) {
		struct hotspot spot = *each;
		uint32_t at;

		if (into->count >= HOTSPOTS_MAX && spot.stack != ID_NONE &&
		    idmap_get(&index, identity_of(&spot)) == IDMAP_NONE)
			spot.stack = ID_OTHER;
		if (into->count >= HOTSPOTS_MAX + HOTSPOT_LOCKS_MAX &&
		    idmap_get(&index, identity_of(&spot)) == IDMAP_NONE)
			spot.lock = ID_NONE;
		at = idmap_intern(&index, identity_of(&spot), into->count);
		if (at == into->count)
			into->items[into->count++] = spot;
		else
			into->items[at].time += spot.time;
	}
	idmap_free(&index);
	return 0;
}
