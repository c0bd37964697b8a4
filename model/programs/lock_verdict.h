/* SPDX-License-Identifier: MIT */
/*
 * What the rules decide about a site, which is a place in a program that sleeps on a futex. One
 * verdict serves all waits of a process that have the same operation, the same kind of expected
 * value and the same first SITE_FRAMES frames. It holds no contents of the process's memory.
 *
 * The BPF programs include this header too.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_LOCK_VERDICT_H
#define LOCKTOP_MODEL_PROGRAMS_LOCK_VERDICT_H

#include <stdbool.h>
#include <stdint.h>

#include <linux/futex.h>

/* A runtime's lock differs from its idle threads only above up to five frames of libc. */
#define SITE_FRAMES 7

enum user_lock_kind {
	USER_LOCK_NONE, /* the thread is idle, or the rules cannot tell */
	USER_LOCK_MUTEX,
	USER_LOCK_READ, /* a rwlock, by the access that is wanted */
	USER_LOCK_WRITE,
	USER_LOCK_RAW, /* a lock only if the thread that wakes it has waited on that address too */
	USER_LOCK_MALLOC,
	USER_LOCK_STDIO,
	USER_LOCK_GIL,
	USER_LOCK_MONITOR, /* of Java's synchronized */
	USER_LOCK_LWLOCK,  /* its "address" is a number that all processes of a server share */
	USER_LOCK_KINDS
};

#define LOCK_PATH_READS 2

/*
 * Leads from the address of the futex to that of the lock:
 *
 *	address = (futex & mask) + add;
 *	for (i = 0; i < reads; i++)
 *		address = *(uint64_t *)address + offsets[i];
 *	if (narrow)
 *		address = (uint32_t)address;
 *
 * A path with reads holds only in the waiter, as it falls asleep. If a read fails or the result is
 * 0, the lock is unknown.
 */
struct lock_path {
	uint64_t mask, add;
	uint16_t offsets[LOCK_PATH_READS];
	uint8_t reads;
	bool narrow;
};

#define OWNER_TID_MASK 0x3fffffff

struct lock_verdict {
	struct lock_path path;
	uint8_t kind; /* enum user_lock_kind; the rest is 0 for USER_LOCK_NONE */

	/*
	 * If has_owner, the 32 bits at owner_offset from the lock's address, under OWNER_TID_MASK,
	 * are the owner's thread id in its own PID namespace, or 0.
	 */
	bool has_owner;
	uint8_t owner_offset;
};

/* Returns a number below 16. The rules treat alike the expected values that share it. */
static inline uint32_t futex_value_kind(uint32_t value)
{
	if (value <= 3)
		return value;
	if (value == UINT32_MAX || value == 0x80000000) /* musl's semaphores */
		return 4;
	if (value == 0x80000010) /* musl's plain mutex */
		return 5;
	return 8 + (value >> 30);
}

/* False if such a sleep can only be on a raw site or on the lock of a runtime. */
static inline bool lock_rules_value_suggests_lock(uint32_t operation, uint32_t value)
{
	uint32_t command = operation & (uint32_t)FUTEX_CMD_MASK;

	return command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2 || value == 2 || value == 3 ||
	       value >> 30;
}

#endif
