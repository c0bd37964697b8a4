// SPDX-License-Identifier: MIT
#include "model/cacheline.h"

#include <errno.h>

#include "model/rank.h"

/* Every sleeping lock is at least this big, and has the spinlock of its wait list in that part. */
#define SLEEPING_LOCK_BYTES 24

typedef ARRAY(struct line_lock) line_locks;

static uint64_t line_of(const struct name *lock)
{
	return lock->address - lock->address % CACHELINE_BYTES;
}

/* Lists the keys that waited in the window, near @around if there is one. */
static int gather(const struct selection *selection, const struct name *around, line_locks *locks)
{
	const struct store *store = selection->store;
	struct tally *tallies = calloc(store->keys.count + 1, sizeof(*tallies));
	int err = 0;

	if (!tallies)
		return -ENOMEM;
	for (const struct slice *slice = selection->first; slice <= selection->last; slice++)
		array_for_each(cell, &slice->cells)
			tally_merge(&tallies[cell->key], &cell->tally);
	for (size_t at = 0; !err && at < store->keys.count; at++) {
		const struct wait_key *key = &store->keys.items[at];
		const struct name *name =
			tallies[at].time ? facet_name(store, key, FACET_LOCK) : NULL;

		if (name && name->address && (!around || line_of(name) == line_of(around)))
			err = array_push(locks, (struct line_lock){ name, key->type, tallies[at] });
	}
	free(tallies);
	return err;
}

/* @lock lies at or above all that @line has. An address that was reused is still one lock. */
static void add_lock(struct shared_line *line, const struct line_lock *lock)
{
	struct line_lock *last = &line->locks[line->count ? line->count - 1 : 0];
	uint64_t extent = last->type >= LOCK_MUTEX ? SLEEPING_LOCK_BYTES : 4;

	line->time += lock->tally.time;
	if (line->count && lock->name->address - last->name->address < extent)
		tally_merge(&last->tally, &lock->tally);
	else
		line->locks[line->count++] = *lock;
}

static size_t insert_line(struct shared_line *lines, size_t count, size_t room,
			  const struct shared_line *line)
{
	size_t at = count;

	while (at && lines[at - 1].time < line->time)
		at--;
	if (at == room)
		return count;
	count += count < room;
	memmove(&lines[at + 1], &lines[at], (count - at - 1) * sizeof(*lines));
	lines[at] = *line;
	return count;
}

static int find_lines(const line_locks *locks, struct shared_line *lines, size_t room)
{
	struct ranked *ranks = calloc(locks->count + 1, sizeof(*ranks));
	struct shared_line line = { 0 };
	size_t count = 0;
	int err;

	if (!ranks)
		return -ENOMEM;
	for (uint32_t at = 0; at < locks->count; at++)
		ranks[at] = (struct ranked){ locks->items[at].name->address, at };
	err = rank_sort(ranks, locks->count);
	for (size_t i = 0; !err && i < locks->count; i++) {
		line.address = line_of(locks->items[ranks[i].item].name);
		add_lock(&line, &locks->items[ranks[i].item]);
		if (i + 1 < locks->count && ranks[i + 1].value - line.address < CACHELINE_BYTES)
			continue;
		if (line.count > 1)
			count = insert_line(lines, count, room, &line);
		line.count = line.time = 0;
	}
	free(ranks);
	return err ?: (int)count;
}

int cacheline_find(const struct selection *selection, uint64_t lock, struct shared_line *lines,
		   size_t room)
{
	const struct name *around;
	line_locks locks = { 0 };
	int found;

	if (!selection->last)
		return 0;
	around = catalog_find(&selection->store->names, NAME_LOCK, lock);
	if (lock != ID_NONE && !around)
		return 0;
	found = gather(selection, around, &locks) ?: find_lines(&locks, lines, room);
	array_free(&locks);
	return found;
}
