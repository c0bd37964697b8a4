/* SPDX-License-Identifier: MIT */
/*
 * The kinds of lock that the kernel reports. The BPF programs include this too.
 */
#ifndef LOCKTOP_MODEL_DATA_WAIT_TYPE_H
#define LOCKTOP_MODEL_DATA_WAIT_TYPE_H

enum lock_type {
	LOCK_SPINLOCK,
	LOCK_RWLOCK_READ,
	LOCK_RWLOCK_WRITE,
	LOCK_MUTEX,
	LOCK_RWSEM_READ,
	LOCK_RWSEM_WRITE,
	LOCK_SEMAPHORE,
	LOCK_RT_MUTEX,
	LOCK_RWLOCK_RT_READ,
	LOCK_RWLOCK_RT_WRITE,
	LOCK_PCPU_SEM_READ,
	LOCK_PCPU_SEM_WRITE,
	LOCK_UNKNOWN, /* flags that a newer kernel added */
	LOCK_TYPES
};

/* A set of types has a bit for each, and one more for mutex waits that never slept. */
#define LOCK_SET_MUTEX_SPIN (1U << LOCK_TYPES)
#define LOCK_SET_ALL ((1U << LOCK_TYPES) - 1)

/* The name with its access, as in "rwsem:R". */
const char *lock_type_name(enum lock_type type);

/* The name of the lock itself, as in "rwsem". */
const char *lock_type_family(enum lock_type type);

/* The set that @name stands for in any letter case, or 0. */
unsigned int lock_type_parse(const char *name);

#endif
