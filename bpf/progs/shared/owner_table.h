/* SPDX-License-Identifier: MIT */
/*
 * The last that is known of the owner of each user lock with waiters. A lock's owner field is in
 * its process's memory, which the holder sampler cannot read from another process. So each waiter
 * notes the field as it falls asleep. While waiters sleep, the owner cannot change without waking
 * one.
 *
 * A hook misses the wake-up of a thread that is out of scope, so the poller has a helper process
 * read the field again if a wait lasts.
 */
#ifndef LOCKTOP_BPF_PROGS_SHARED_OWNER_TABLE_H
#define LOCKTOP_BPF_PROGS_SHARED_OWNER_TABLE_H

#include "bpf/progs/shared/slot.h"

enum owner_evidence {
	OWNER_UNKNOWN,
	OWNER_WOKEN,	 /* the id is that of the waiter that was woken, in the initial namespace */
	OWNER_READ,	 /* the id is what a hook found in the owner field, and may be 0 */
	OWNER_CONFIRMED, /* likewise, but a helper process found it */
};

/* A note is one word: the high bits of the lock's id, the evidence, and a thread id. */
#define OWNER_NOTE_LOCK (~(4 * (uint64_t)THREAD_IDS - 1))

struct owner_entry {
	uint64_t note;
	uint64_t since; /* a thread that was born after this time cannot be the one in the note */
};

#define OWNER_ENTRY_BITS 13
#define OWNER_ENTRIES (1 << OWNER_ENTRY_BITS)

/* The index of the entry for a lock's id, or for a note. */
static inline uint64_t owner_index(uint64_t lock)
{
	return lock >> (64 - OWNER_ENTRY_BITS);
}

static inline uint64_t owner_note(uint64_t lock, enum owner_evidence evidence, uint32_t id)
{
	lock &= OWNER_NOTE_LOCK;
	return id < THREAD_IDS ? lock | (uint64_t)evidence * THREAD_IDS | id : lock;
}

static inline bool owner_note_is_of(uint64_t note, uint64_t lock)
{
	return !((note ^ lock) & OWNER_NOTE_LOCK);
}

static inline enum owner_evidence owner_note_evidence(uint64_t note)
{
	return (enum owner_evidence)(note / THREAD_IDS % 4);
}

static inline uint32_t owner_note_id(uint64_t note)
{
	return (uint32_t)note % THREAD_IDS;
}

/* Whether @note says that the owner field of @lock held @id. */
static inline bool owner_note_has_read(uint64_t note, uint64_t lock, uint32_t id)
{
	return owner_note_is_of(note, lock) && owner_note_evidence(note) >= OWNER_READ &&
	       owner_note_id(note) == id;
}

#endif
