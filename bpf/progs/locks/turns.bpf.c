// SPDX-License-Identifier: MIT
#include "bpf/progs/locks/turns.h"

#include "bpf/progs/locks/file_request.h"

/* Semaphores have no turns, since they can have several holders. */
#define STEALABLE_TYPES                                                                     \
	(TYPE_BIT(TYPE_RWSEM_READ) | TYPE_BIT(TYPE_RWSEM_WRITE) | TYPE_BIT(TYPE_RT_MUTEX) | \
	 TYPE_BIT(TYPE_RWLOCK_RT_READ) | TYPE_BIT(TYPE_RWLOCK_RT_WRITE))
#define READER_TYPES (TYPE_BIT(TYPE_RWSEM_READ) | TYPE_BIT(TYPE_RWLOCK_RT_READ))

struct task_struct___turns {
	unsigned long nvcsw, nivcsw;
} RELOCATED;

struct turn_entry turn_table[TURN_ENTRIES];

/* The entry in which to count, or NULL. Only a task with a @slot knows enough to claim one. */
static __always_inline struct turn_entry *turn_entry_of(uint64_t key, const struct slot *slot)
{
	struct turn_entry *entry = turns_place_of(key);

	if (likely(entry->key == key)) {
		if (entry->resting)
			return NULL;
		if (!slot || entry->lock == slot->labels.key.lock)
			return entry;
		/* This is a later lock at the same address. It gets the entry once that is free. */
		entry->last = 0;
		return NULL;
	}
	if (!slot || entry->key || __sync_val_compare_and_swap(&entry->key, 0, key))
		return NULL;
	entry->lock = slot->labels.key.lock;
	entry->stealable = type_set_has(STEALABLE_TYPES, slot->labels.key.type);
	return entry;
}

/*
 * A task that gives up its CPU while it spins for a mutex is in no queue, so others take the mutex
 * unseen. Call this only up to the task's first sleep.
 */
static __always_inline bool has_left_cpu(const struct slot *slot)
{
	struct task_struct___turns *task = (void *)bpf_get_current_task_btf();

	return slot->strayed || (uint16_t)(task->nvcsw + task->nivcsw) != slot->switches;
}

__noinline int turns_note_wait(struct slot *slot, uint32_t resumed)
{
	struct task_struct___turns *task = (void *)bpf_get_current_task_btf();

	if (!slot || slot->labels.key.flags & WAIT_SLEPT)
		return 0;
	if (resumed) {
		slot->strayed = has_left_cpu(slot);
		return 0;
	}
	slot->sleeps = (uint32_t)task->nvcsw;
	slot->switches = (uint16_t)(task->nvcsw + task->nivcsw);
	slot->strayed = false;
	return 0;
}

/* The time since which the task of @slot has been in line for its lock without a break. */
static __always_inline uint64_t queued_since(const struct slot *slot, uint64_t now)
{
	bool strayed = slot->labels.key.flags & WAIT_SLEPT ? slot->strayed : has_left_cpu(slot);

	return strayed ? now : slot->start;
}

/*
 * A writer can take an rwsem past its queue unseen. But the release before that has woken the first
 * waiter, which then has to sleep again. So each of that waiter's sleeps stands for a turn.
 */
static __always_inline uint32_t turns_before(const struct slot *slot)
{
	struct task_struct___turns *task = (void *)bpf_get_current_task_btf();
	const struct wait_key *key = &slot->labels.key;

	if (key->type != TYPE_RWSEM_WRITE || key->flags & WAIT_AT_LEAST)
		return 1;
	return (uint32_t)task->nvcsw - slot->sleeps ?: 1;
}

__noinline int turns_of_kernel_lock(const struct slot *slot, uint64_t address, uint64_t now)
{
	struct turn_entry *entry;

	if (slot && slot->ignored)
		slot = NULL;
	if (slot && !type_set_has(STEALABLE_TYPES | TYPE_BIT(TYPE_MUTEX), slot->labels.key.type))
		return 0;
	entry = turn_entry_of(address, slot);
	if (!entry)
		return 0;
	/* Without a slot the kind of access is unknown. */
	if (slot ? type_set_has(READER_TYPES, slot->labels.key.type) : entry->stealable) {
		turns_spoil(entry);
		return 0;
	}
	entry->waits += slot != NULL;
	turn_entry_add(entry, slot ? turns_before(slot) : 1, slot ? queued_since(slot, now) : now,
		       now);
	return 0;
}

static __always_inline uint64_t range_key(uint64_t inode, uint64_t start, uint64_t end)
{
	return hash_add(hash_pair(inode, start), end);
}

__noinline int turns_note_file_wait(const struct slot *slot)
{
	const struct lock_label *lock;
	struct turn_entry *entry;

	if (!slot || slot->labels.key.flags & WAIT_POLLED ||
	    file_type_kind(slot->labels.key.type) == TYPE_LEASE_READ)
		return 0;
	lock = &slot->labels.lock;
	entry = turn_entry_of(range_key(lock->address, lock->request.start, lock->request.end),
			      slot);
	if (entry && !file_type_writes(slot->labels.key.type))
		entry->spoiled = true;
	return 0;
}

__noinline int turns_of_file_lock(const struct slot *slot, uint64_t inode, uint64_t start,
				  uint64_t end, uint32_t writes)
{
	struct turn_entry *entry;
	uint64_t now;

	/* A task that polls is in no queue, so the lock may lie free while it waits. */
	if (slot && slot->labels.key.flags & WAIT_POLLED)
		slot = NULL;
	/* The kernel may have merged the granted range with the owner's other locks. */
	if (slot) {
		start = slot->labels.lock.request.start;
		end = slot->labels.lock.request.end;
	}
	entry = turn_entry_of(range_key(inode, start, end), slot);
	if (likely(!entry))
		return 0;
	if (!writes) {
		turns_spoil(entry);
		return 0;
	}
	now = bpf_ktime_get_ns();
	entry->waits += slot != NULL;
	turn_entry_add(entry, 1, slot ? slot->start : now, now);
	return 0;
}
