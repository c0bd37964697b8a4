// SPDX-License-Identifier: MIT
#include "model/programs/futex_sleeper.h"

#include <string.h>
#include <sys/param.h>

#include "model/programs/address_space.h"
#include "model/programs/unwind.h"

/* Returns the address of the lock that the futex at @address belongs to, or 0. */
static uint64_t follow_path(struct address_space *space, const struct lock_path *path,
			    uint64_t address)
{
	address = (address & path->mask) + path->add;
	for (size_t at = 0; at < path->reads; at++) {
		if (!address_space_read(space, address, &address, sizeof(address)) || !address)
			return 0;
		address += path->offsets[at];
	}
	return path->narrow ? (uint32_t)address : address;
}

size_t futex_sleeper_judge(struct address_space *space, const void *payload, size_t size,
			   void *reply)
{
	const struct futex_sleeper *sleeper = payload;
	struct sleeper_lock *lock = reply;
	struct unwound_stack stack;
	struct futex_call call;

	if (size != sizeof(*sleeper))
		return 0;
	/* Unwinding opens a process's files, which is too much to do for every idle thread. */
	if (!lock_rules_value_suggests_lock(sleeper->operation, sleeper->expected) &&
	    !lock_rules_has_runtime(space))
		return 0;
	unwind_sleeper(space, &sleeper->registers, &stack);
	memset(lock, 0, sizeof(*lock));
	lock->frame_count = unwound_addresses(&stack, lock->frames, UNWIND_FRAMES_MAX);
	lock->whole = stack.whole;
	call = (struct futex_call){ .address = sleeper->address,
				    .operation = sleeper->operation,
				    .expected = sleeper->expected,
				    .frame_count = MIN(lock->frame_count, SITE_FRAMES) };
	memcpy(call.frames, lock->frames, sizeof(call.frames));
	lock->verdict = lock_rules_judge(space, &call);
	/* Only its waker can show that a home-made futex is a lock. */
	if (lock->verdict.kind == USER_LOCK_RAW)
		lock->verdict.kind = USER_LOCK_NONE;
	if (lock->verdict.kind != USER_LOCK_NONE)
		lock->address = follow_path(space, &lock->verdict.path, sleeper->address);
	return sizeof(*lock);
}

size_t futex_sleeper_read_owner(struct address_space *space, const void *payload, size_t size,
				void *reply)
{
	const uint64_t *address = payload;
	uint32_t *id = reply;

	if (size != sizeof(*address) || !address_space_read(space, *address, id, sizeof(*id)))
		return 0;
	*id &= OWNER_TID_MASK;
	return sizeof(*id);
}
