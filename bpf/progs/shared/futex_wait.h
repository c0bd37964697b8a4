/* SPDX-License-Identifier: MIT */
/*
 * What the hooks and the poller share about waits for user-space locks.
 *
 * Such a wait is one sleep on a futex. Its stack and its holder's stack are user stacks, and its
 * key has no user_stack. While its site has no verdict, it has the type futex and the flag
 * WAIT_LOCK_UNKNOWN, and the poller holds it back.
 */
#ifndef LOCKTOP_BPF_PROGS_SHARED_FUTEX_WAIT_H
#define LOCKTOP_BPF_PROGS_SHARED_FUTEX_WAIT_H

#include <linux/futex.h>

#include "bpf/progs/shared/slot.h"
#include "model/programs/lock_verdict.h"

#define USER_LOCK_TYPES \
	(TYPE_BIT(TYPE_USER_MUTEX) | TYPE_BIT(TYPE_USER_RWLOCK) | TYPE_BIT(TYPE_FUTEX))

/* The arguments of a futex system call that sleeps. */
struct futex_arguments {
	uint64_t address;
	uint32_t operation; /* with its flags */
	uint32_t expected;
};

static inline bool futex_is_one_of(uint32_t operation, uint32_t commands)
{
	uint32_t command = operation & (uint32_t)FUTEX_CMD_MASK;

	return command < 32 && commands >> command & 1;
}

#define FUTEX_PI_LOCKS (1 << FUTEX_LOCK_PI | 1 << FUTEX_LOCK_PI2)

/* Only conditions use FUTEX_WAIT_REQUEUE_PI, and no lock waits on several futexes at once. */
static inline bool futex_may_lock(uint32_t operation)
{
	return futex_is_one_of(operation,
			       1 << FUTEX_WAIT | 1 << FUTEX_WAIT_BITSET | FUTEX_PI_LOCKS);
}

static inline bool futex_wakes(uint32_t operation)
{
	return futex_is_one_of(operation, 1 << FUTEX_WAKE | 1 << FUTEX_WAKE_BITSET |
						  1 << FUTEX_WAKE_OP | 1 << FUTEX_REQUEUE |
						  1 << FUTEX_CMP_REQUEUE | 1 << FUTEX_UNLOCK_PI);
}

/* When the wait in @slot, whose open state is @state, was probably woken. It is 0 if it was not. */
static inline uint64_t futex_wake_time(const struct slot *slot, uint64_t state)
{
	return slot->woken ?: state & SLOT_MAYBE_WOKEN ? slot->start + 1 : 0;
}

#define FUTEX_SITES 16384

/* @frames is the user_site_id() of the first SITE_FRAMES frames. */
static inline uint64_t futex_site_id(uint64_t frames, const struct futex_arguments *arguments)
{
	return hash_add(frames, (uint64_t)arguments->operation << 32 |
					futex_value_kind(arguments->expected));
}

/* A hook adds a site to the map as it asks about it, and the poller puts in the verdict. */
struct known_site {
	struct lock_verdict verdict;
	uint64_t doubted_from; /* the generation from which to ask again about an idle site */
	uint32_t questions;    /* so far */
	bool is_judged;
};

struct futex_question {
	uint64_t site, instance, stack;
	struct futex_arguments arguments;
	uint32_t pid;
	uint32_t earlier; /* the number of questions about the site before this one */
	/*
	 * The hooks cannot yet walk these frames, so the site stands for all sleeps on this futex
	 * at this instruction. Such a site is dropped from the map with its answer.
	 */
	bool is_provisional;
	bool is_cut; /* the stack lacks frames, since it could not be copied */
};

static inline enum wait_type user_lock_type(enum user_lock_kind kind)
{
	if (kind == USER_LOCK_READ || kind == USER_LOCK_WRITE)
		return TYPE_USER_RWLOCK;
	return kind == USER_LOCK_RAW ? TYPE_FUTEX : TYPE_USER_MUTEX;
}

/* A lock in shared memory has one id, wherever each process maps it. */
static inline uint64_t user_lock_id(const struct lock_label *lock)
{
	const struct futex_label *futex = &lock->futex;

	if (!futex->inode)
		return hash_pair(lock->instance_id, lock->address);
	return hash_pair(futex->inode,
			 futex->kind == USER_LOCK_LWLOCK ? lock->address : futex->file_offset);
}

/*
 * Turns @labels, which describe the futex that a thread sleeps on, into those of the lock at
 * @address that the futex belongs to. With an @address of 0, the lock is unknown.
 */
static inline void user_lock_apply(struct wait_labels *labels, const struct lock_verdict *verdict,
				   uint64_t address)
{
	struct lock_label *lock = &labels->lock;

	lock->futex.file_offset += address - lock->address;
	lock->address = address;
	lock->futex.site = 0;
	lock->futex.kind = verdict->kind;
	lock->futex.has_owner = address && verdict->has_owner;
	lock->futex.owner_offset = verdict->owner_offset;
	labels->key.type = (uint8_t)user_lock_type(verdict->kind);
	labels->key.flags &= (uint8_t)~WAIT_LOCK_UNKNOWN;
	labels->key.lock = address ? user_lock_id(lock) : ID_NONE;
}

#endif
