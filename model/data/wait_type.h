/* SPDX-License-Identifier: MIT */
/*
 * The one table of wait types. Each type belongs to a class, for which totals are kept, and is
 * reported by one source. The order of the types means nothing, except that lists follow it.
 *
 * The BPF programs include this header too, for the numbers.
 */
#ifndef LOCKTOP_MODEL_DATA_WAIT_TYPE_H
#define LOCKTOP_MODEL_DATA_WAIT_TYPE_H

#include <stdbool.h>
#include <stdint.h>

/* Classes can overlap: a task may spin on a kernel lock within its wait for a file lock. */
enum wait_class {
	CLASS_KERNEL,
	CLASS_FILE,
	CLASS_USER,
	CLASS_BLOCKED, /* uninterruptible sleeps that are no waits for a lock */
	WAIT_CLASSES
};

typedef uint32_t class_set;

#define CLASS_BIT(class) (UINT32_C(1) << (class))
#define CLASS_SET_ALL (CLASS_BIT(WAIT_CLASSES) - 1)
#define CLASS_SET_LOCKS (CLASS_SET_ALL & ~CLASS_BIT(CLASS_BLOCKED))

#define for_each_class(class, set)                                         \
	for (enum wait_class class = 0; (class) < WAIT_CLASSES; (class)++) \
		if (CLASS_BIT(class) & (set))

enum wait_source {
	SOURCE_CONTENTION,
	SOURCE_FILE_LOCKS,
	SOURCE_USER_LOCKS,
	SOURCE_BLOCKED,
	WAIT_SOURCES
};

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
	TYPE_UNKNOWN, /* a kernel lock with flags that a newer kernel added */

	TYPE_FLOCK_READ,
	TYPE_FLOCK_WRITE,
	TYPE_POSIX_LOCK_READ,
	TYPE_POSIX_LOCK_WRITE,
	TYPE_OFD_LOCK_READ,
	TYPE_OFD_LOCK_WRITE,
	TYPE_LEASE_READ,
	TYPE_LEASE_WRITE,
	TYPE_FILE_LOCK, /* of a type that only a newer locktop knows */

	TYPE_USER_MUTEX,
	TYPE_USER_RWLOCK,
	TYPE_FUTEX, /* probably a lock, of a program's own making */

	TYPE_PAGE,
	TYPE_WRITEBACK,
	TYPE_BUFFER,
	TYPE_JOURNAL,
	TYPE_IO,
	TYPE_SOCKET,
	TYPE_RCU,
	TYPE_VMA_LOCK,
	TYPE_DIRTY,
	TYPE_RECLAIM,
	TYPE_SERVER,
	TYPE_WORKQUEUE,
	TYPE_VFORK,
	TYPE_SLEEP, /* an uninterruptible sleep of no other type */
	WAIT_TYPES
};

struct wait_type_info {
	const char *name;   /* with the kind of access, as in "rwsem:R" */
	const char *family; /* without it */
	const char *alias;  /* another name that -Y accepts, or NULL */
	enum wait_class class;
	enum wait_source source;
	bool never_sleeps; /* a waiter spins with preemption off, and so stays on its CPU */

	/* Names in the kernel's BTF, or NULL. */
	const char *declared_as;   /* the types that such a lock can have, each between spaces */
	const char *lock_struct;   /* given if the lock has another lock inside it */
	const char *owner_member;  /* of that struct */
	const char *waiter_struct; /* given if the lock keeps its waiters in a list */
};

extern const struct wait_type_info wait_types[WAIT_TYPES];

struct wait_class_info {
	const char *name;	   /* in options, reports and recordings */
	const char *title, *noun;  /* at the start of a sentence, and within one */
	const char *activity;	   /* what its tasks are, as in "3 tasks are blocked" */
	enum wait_type other_type; /* of the waits that have no more exact one */
};

extern const struct wait_class_info wait_classes[WAIT_CLASSES];

/* A set has a bit for each type, and one more for mutex waits that never slept. */
typedef uint64_t type_set;

#define TYPE_BIT(type) (UINT64_C(1) << (type))
#define TYPE_SET_ALL (TYPE_BIT(WAIT_TYPES) - 1)
#define TYPE_SET_MUTEX_SPIN TYPE_BIT(WAIT_TYPES)
#define TYPE_SET_BITS 64

_Static_assert(WAIT_TYPES < TYPE_SET_BITS, "a type_set has too few bits");

static inline bool type_set_has(type_set set, uint32_t type)
{
	return set >> type % TYPE_SET_BITS & 1;
}

/* The set that @name stands for in any letter case, or 0. */
type_set wait_type_parse(const char *name);
class_set wait_class_parse(const char *name);

/* All types of @classes, and the classes that have any of @types. */
type_set wait_types_of(class_set classes);
class_set wait_classes_of(type_set types);

/* The class of the waits that @source reports. */
enum wait_class wait_source_class(enum wait_source source);

#endif
