/* SPDX-License-Identifier: MIT */
/*
 * What the hooks and the poller share about waits for user-space locks.
 *
 * Such a wait is one sleep on a futex. Its slot's open state has the address of the lock's label.
 * Its stack and its holder's stack are user stacks, and its key has no user_stack.
 */
#ifndef LOCKTOP_BPF_PROGS_SHARED_FUTEX_WAIT_H
#define LOCKTOP_BPF_PROGS_SHARED_FUTEX_WAIT_H

#include "bpf/progs/shared/labels.h"
#include "model/programs/lock_verdict.h"

#define USER_LOCK_TYPES \
	(TYPE_BIT(TYPE_USER_MUTEX) | TYPE_BIT(TYPE_USER_RWLOCK) | TYPE_BIT(TYPE_FUTEX))

/* The arguments of a futex system call that sleeps. */
struct futex_arguments {
	uint64_t address;
	uint32_t operation; /* with its flags */
	uint32_t expected;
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
 * @address that the futex belongs to.
 */
static inline void user_lock_apply(struct wait_labels *labels, const struct lock_verdict *verdict,
				   uint64_t address)
{
	struct lock_label *lock = &labels->lock;

	lock->futex.file_offset += address - lock->address;
	lock->address = address;
	lock->futex.site = 0;
	lock->futex.kind = verdict->kind;
	lock->futex.has_owner = verdict->has_owner;
	lock->futex.owner_offset = verdict->owner_offset;
	labels->key.type = (uint8_t)user_lock_type(verdict->kind);
	labels->key.lock = user_lock_id(lock);
}

#endif
