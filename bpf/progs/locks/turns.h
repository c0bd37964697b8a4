/* SPDX-License-Identifier: MIT */
/*
 * Counts the turns of sleeping locks and file locks in bpf/progs/shared/turn_table.h. A hook calls
 * these when the current task has got a lock, with the slot of its wait while that is still open.
 * A task without a slot takes a turn too: it is out of scope, or did not have to wait.
 */
#ifndef LOCKTOP_BPF_PROGS_LOCKS_TURNS_H
#define LOCKTOP_BPF_PROGS_LOCKS_TURNS_H

#include "bpf/progs/core/maps.h"
#include "bpf/progs/shared/turn_table.h"

extern struct turn_entry turn_table[TURN_ENTRIES];

/* A lock may use one of two entries. Returns the one that has @key, or else perhaps a free one. */
static __always_inline struct turn_entry *turns_place_of(uint64_t key)
{
	uint64_t hash = hash_add(HASH_SEED, key);
	struct turn_entry *entry = &turn_table[within(hash >> 32, TURN_ENTRIES)];
	struct turn_entry *other = &turn_table[within(hash >> 48, TURN_ENTRIES)];

	return entry->key != key && (other->key == key || entry->key) ? other : entry;
}

/* In a storm on the kernel lock at @address this is nearly always true, so hooks do no more. */
static __always_inline bool turns_are_resting(uint64_t address)
{
	const struct turn_entry *entry = turns_place_of(address);

	return entry->key == address && entry->resting;
}

/* Makes the poller drop the turns of @entry for a while. Only the first of many calls writes. */
static __always_inline void turns_spoil(struct turn_entry *entry)
{
	if (entry->last || !entry->spoiled) {
		entry->last = 0;
		entry->spoiled = true;
	}
}

/* Call it when a task has got the mutex at @address at a time that is not known. */
static __always_inline void turns_miss_one(uint64_t address)
{
	struct turn_entry *entry = turns_place_of(address);

	if (entry->key == address && !entry->resting)
		turns_spoil(entry);
}

/* Call it at each contention_begin for a sleeping lock, before the wait's flags are updated. */
int turns_note_wait(struct slot *slot, uint32_t resumed);

/*
 * Call it once @slot describes a new wait for a file lock. Others can take that lock past the queue
 * for as long as they like, so counting cannot begin only at the end of the first wait.
 */
int turns_note_file_wait(const struct slot *slot);

int turns_of_kernel_lock(const struct slot *slot, uint64_t address, uint64_t now);
int turns_of_file_lock(const struct slot *slot, uint64_t inode, uint64_t start, uint64_t end,
		       uint32_t writes);

#endif
