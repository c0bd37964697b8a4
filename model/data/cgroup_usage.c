// SPDX-License-Identifier: MIT
#include "model/data/cgroup_usage.h"

#include <errno.h>

#include "model/base/hash.h"
#include "model/base/idmap.h"

void usage_merge(struct usage *into, const struct usage *from)
{
	into->span += from->span;
	into->time += from->time;
	into->cycles += from->cycles;
	into->throttled += from->throttled;
	into->throttles += from->throttles;
	into->known |= from->known;
	if (from->known & USAGE_LIMIT)
		into->limit = from->limit;
}

/* An entry that began before the interval is not merged, since fewer windows can use it. */
static uint64_t identity_of(const struct usage *usage, uint64_t start)
{
	return hash_add(hash_pair(usage->cgroup, usage->cpu),
			usage->since < start ? usage->since : 0);
}

int usages_merge(usages *into, const usages *from, uint64_t start)
{
	struct idmap index = { 0 };

	if (!from->count)
		return 0;
	if (array_reserve(into, from->count) || idmap_reserve(&index, into->count + from->count))
		return -ENOMEM;
	for (size_t at = 0; at < into->count; at++)
		idmap_intern(&index, identity_of(&into->items[at], start), at);
	array_for_each(usage, from) {
		uint64_t id = identity_of(usage, start);
		uint32_t at = idmap_get(&index, id);

		if (at != IDMAP_NONE) {
			usage_merge(&into->items[at], usage);
		} else if (into->count < USAGES_MAX) {
			idmap_intern(&index, id, into->count);
			into->items[into->count++] = *usage;
		}
	}
	idmap_free(&index);
	return 0;
}
