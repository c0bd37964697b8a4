// SPDX-License-Identifier: MIT
#include "model/insights/false_sharing.h"

#include <errno.h>

/* A sleeping lock's wait_lock lies within this many bytes of its start, and is not a neighbour. */
#define SLEEPING_LOCK_BYTES 24

static uint64_t line_of(const struct name *lock)
{
	return lock->address - lock->address % CACHELINE_BYTES;
}

/*
 * For each key whose lock is in @line, sets @offsets to the lock's offset plus 1. Returns true if
 * the line has several locks.
 */
static bool find_neighbours(const struct store *store, uint64_t lock, uint64_t line,
			    uint8_t *offsets, struct line_lock *locks)
{
	size_t distinct = 0;

	for (size_t at = 0; at < store->keys.count; at++) {
		const struct wait_key *key = &store->keys.items[at];
		const struct name *name = grouping_name(store, key, GROUPING_LOCK);
		bool in_kernel = wait_types[key->type].class == CLASS_KERNEL;

		/* The address of a lock of another class is not a kernel address. */
		if (!in_kernel && key->lock == lock)
			return false;
		if (!in_kernel || !name || line_of(name) != line)
			continue;
		distinct += !locks[name->address - line].name;
		locks[name->address - line].name = name;
		offsets[at] = (uint8_t)(name->address - line + 1);
	}
	return distinct > 1;
}

/* A reused address counts as one lock, under its latest name. */
static void add_waits(const struct selection *selection, const uint8_t *offsets,
		      struct line_lock *locks)
{
	for (const struct interval *interval = selection->first; interval <= selection->last;
	     interval++) {
		array_for_each(entry, &interval->entries) {
			const struct wait_key *key = &selection->store->keys.items[entry->key];
			struct line_lock *lock =
				offsets[entry->key] ? &locks[offsets[entry->key] - 1] : NULL;

			if (lock) {
				lock->name = grouping_name(selection->store, key, GROUPING_LOCK);
				lock->type = key->type;
				tally_merge(&lock->tally, &entry->tally);
			}
		}
	}
}

/* Locks must be added by rising address. */
static void add_lock(struct shared_line *line, const struct line_lock *lock)
{
	struct line_lock *last = &line->locks[line->count ? line->count - 1 : 0];
	uint64_t extent = wait_types[last->type].never_sleeps ? 4 : SLEEPING_LOCK_BYTES;

	line->time += lock->tally.time;
	if (line->count && lock->name->address - last->name->address < extent)
		tally_merge(&last->tally, &lock->tally);
	else
		line->locks[line->count++] = *lock;
}

int false_sharing_find(const struct selection *selection, uint64_t lock, struct shared_line *line)
{
	const struct name *around = name_table_find(&selection->store->names, NAME_LOCK, lock);
	struct line_lock locks[CACHELINE_BYTES] = { 0 };
	uint8_t *offsets;

	*line = (struct shared_line){ 0 };
	if (!selection->last || !around || !around->address)
		return 0;
	offsets = calloc(selection->store->keys.count + 1, sizeof(*offsets));
	if (!offsets)
		return -ENOMEM;
	line->address = line_of(around);
	if (find_neighbours(selection->store, lock, line->address, offsets, locks))
		add_waits(selection, offsets, locks);
	free(offsets);
	for (size_t offset = 0; offset < CACHELINE_BYTES; offset++)
		if (locks[offset].tally.time)
			add_lock(line, &locks[offset]);
	return 0;
}
