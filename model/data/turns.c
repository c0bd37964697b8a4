// SPDX-License-Identifier: MIT
#include "model/data/turns.h"

#include <errno.h>

#include "model/base/idmap.h"

static int longer_first(const void *left, const void *right)
{
	const struct turns *a = left, *b = right;

	if (a->time != b->time)
		return a->time > b->time ? -1 : 1;
	return a->lock < b->lock ? -1 : 1;
}

int lock_turns_merge(lock_turns *into, const lock_turns *from)
{
	struct idmap index = { 0 };
	size_t kept = 0;

	if (!from->count)
		return 0;
	if (array_append(into, from->items, from->count) || idmap_reserve(&index, into->count))
		return -ENOMEM;
	array_for_each(turns, into) {
		uint32_t at = idmap_intern(&index, turns->lock, kept);

		if (at == kept) {
			into->items[kept++] = *turns;
		} else {
			into->items[at].count += turns->count;
			into->items[at].time += turns->time;
		}
	}
	idmap_free(&index);
	into->count = kept;
	if (kept > LOCK_TURNS_MAX) {
		qsort(into->items, kept, sizeof(*into->items), longer_first);
		into->count = LOCK_TURNS_MAX;
	}
	array_shrink(into);
	return 0;
}
