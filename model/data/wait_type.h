/* SPDX-License-Identifier: MIT */
/*
 * The kinds of lock that the kernel reports. The BPF programs include this too.
 */
#ifndef LOCKTOP_MODEL_DATA_WAIT_TYPE_H
#define LOCKTOP_MODEL_DATA_WAIT_TYPE_H

enum wait_type {
	TYPE_SPINLOCK,
	TYPE_RWLOCK_READ,
	TYPE_RWLOCK_WRITE,
	TYPE_MUTEX,
	TYPE_RWSEM_READ,
	TYPE_RWSEM_WRITE,
	TYPE_SEMAPHORE,
	TYPE_RT_MUTEX,
	TYPE_RWLOCK_RT_READ,
	TYPE_RWLOCK_RT_WRITE,
	TYPE_PCPU_SEM_READ,
	TYPE_PCPU_SEM_WRITE,
	TYPE_UNKNOWN, /* flags that a newer kernel added */
	WAIT_TYPES
};

/* A set of types has a bit for each, and one more for mutex waits that never slept. */
#define TYPE_SET_MUTEX_SPIN (1U << WAIT_TYPES)
#define TYPE_SET_ALL ((1U << WAIT_TYPES) - 1)

/* The name with its access, as in "rwsem:R". */
const char *wait_type_name(enum wait_type type);

/* The name of the lock itself, as in "rwsem". */
const char *wait_type_family(enum wait_type type);

/* The set that @name stands for in any letter case, or 0. */
unsigned int wait_type_parse(const char *name);

#endif
