// SPDX-License-Identifier: MIT
#include "model/data/wait_type.h"

#include <strings.h>

#define KERNEL_LOCK .class = CLASS_KERNEL, .source = SOURCE_CONTENTION

/* What the types for reading and for writing have in common. */
#define RWLOCK                                                 \
	.family = "rwlock", KERNEL_LOCK, .never_sleeps = true, \
	.declared_as = " rwlock_t qrwlock ", .lock_struct = "qrwlock"
#define RWSEM                                                            \
	.family = "rwsem", KERNEL_LOCK, .declared_as = " rw_semaphore ", \
	.lock_struct = "rw_semaphore", .owner_member = "owner", .waiter_struct = "rwsem_waiter"
#define RWLOCK_RT                                                                     \
	.family = "rwlock-rt", KERNEL_LOCK, .declared_as = " rw_semaphore rwlock_t ", \
	.lock_struct = "rwbase_rt", .owner_member = "rtmutex.owner"
#define PCPU_SEM                                                                      \
	.family = "pcpu-sem", .alias = "percpu-rwsem", KERNEL_LOCK,                   \
	.declared_as = " percpu_rw_semaphore ", .lock_struct = "percpu_rw_semaphore", \
	.waiter_struct = "wait_queue_entry"

#define FILE_LOCK(kind, access) \
	.name = kind ":" access, .family = (kind), .class = CLASS_FILE, .source = SOURCE_FILE_LOCKS
#define USER_LOCK(kind) \
	.name = (kind), .family = (kind), .class = CLASS_USER, .source = SOURCE_USER_LOCKS
#define BLOCKED(kind) \
	.name = (kind), .family = (kind), .class = CLASS_BLOCKED, .source = SOURCE_BLOCKED

const struct wait_type_info wait_types[WAIT_TYPES] = {
	[TYPE_SPINLOCK] = { .name = "spinlock",
			    .family = "spinlock",
			    KERNEL_LOCK,
			    .never_sleeps = true,
			    /* A semaphore starts with a spinlock, so the two share a name. */
			    .declared_as = " spinlock raw_spinlock qspinlock semaphore " },
	[TYPE_RWLOCK_READ] = { .name = "rwlock:R", RWLOCK },
	[TYPE_RWLOCK_WRITE] = { .name = "rwlock:W", RWLOCK },
	[TYPE_MUTEX] = { .name = "mutex",
			 .family = "mutex",
			 KERNEL_LOCK,
			 .declared_as = " mutex ",
			 .lock_struct = "mutex",
			 .owner_member = "owner",
			 .waiter_struct = "mutex_waiter" },
	[TYPE_RWSEM_READ] = { .name = "rwsem:R", RWSEM },
	[TYPE_RWSEM_WRITE] = { .name = "rwsem:W", RWSEM },
	[TYPE_SEMAPHORE] = { .name = "semaphore",
			     .family = "semaphore",
			     KERNEL_LOCK,
			     .declared_as = " semaphore ",
			     .lock_struct = "semaphore",
			     .waiter_struct = "semaphore_waiter" },
	[TYPE_RT_MUTEX] = { .name = "rt-mutex",
			    .family = "rt-mutex",
			    .alias = "rtmutex",
			    KERNEL_LOCK,
			    .declared_as = " rt_mutex rt_mutex_base mutex spinlock ",
			    .lock_struct = "rt_mutex_base",
			    .owner_member = "owner" },
	[TYPE_RWLOCK_RT_READ] = { .name = "rwlock-rt:R", RWLOCK_RT },
	[TYPE_RWLOCK_RT_WRITE] = { .name = "rwlock-rt:W", RWLOCK_RT },
	[TYPE_PCPU_SEM_READ] = { .name = "pcpu-sem:R", PCPU_SEM },
	[TYPE_PCPU_SEM_WRITE] = { .name = "pcpu-sem:W", PCPU_SEM },
	[TYPE_UNKNOWN] = { .name = "unknown", .family = "unknown", KERNEL_LOCK },

	[TYPE_FLOCK_READ] = { FILE_LOCK("flock", "R") },
	[TYPE_FLOCK_WRITE] = { FILE_LOCK("flock", "W") },
	[TYPE_POSIX_LOCK_READ] = { FILE_LOCK("posix-lock", "R") },
	[TYPE_POSIX_LOCK_WRITE] = { FILE_LOCK("posix-lock", "W") },
	[TYPE_OFD_LOCK_READ] = { FILE_LOCK("ofd-lock", "R") },
	[TYPE_OFD_LOCK_WRITE] = { FILE_LOCK("ofd-lock", "W") },
	[TYPE_LEASE_READ] = { FILE_LOCK("lease", "R") },
	[TYPE_LEASE_WRITE] = { FILE_LOCK("lease", "W") },
	[TYPE_FILE_LOCK] = { .name = "file-lock",
			     .family = "file-lock",
			     .class = CLASS_FILE,
			     .source = SOURCE_FILE_LOCKS },

	[TYPE_USER_MUTEX] = { USER_LOCK("user-mutex") },
	[TYPE_USER_RWLOCK] = { USER_LOCK("user-rwlock") },
	[TYPE_FUTEX] = { USER_LOCK("futex") },

	[TYPE_PAGE] = { BLOCKED("page") },
	[TYPE_WRITEBACK] = { BLOCKED("writeback") },
	[TYPE_BUFFER] = { BLOCKED("buffer") },
	[TYPE_JOURNAL] = { BLOCKED("journal") },
	[TYPE_IO] = { BLOCKED("io") },
	[TYPE_SOCKET] = { BLOCKED("socket") },
	[TYPE_RCU] = { BLOCKED("rcu") },
	[TYPE_VMA_LOCK] = { BLOCKED("vma") },
	[TYPE_DIRTY] = { BLOCKED("dirty") },
	[TYPE_RECLAIM] = { BLOCKED("reclaim") },
	[TYPE_SERVER] = { BLOCKED("server") },
	[TYPE_WORKQUEUE] = { BLOCKED("workqueue") },
	[TYPE_VFORK] = { BLOCKED("vfork") },
	[TYPE_SLEEP] = { BLOCKED("sleep") },
};

const struct wait_class_info wait_classes[WAIT_CLASSES] = {
	[CLASS_KERNEL] = { "kernel", "Kernel locks", "kernel locks", "waiting for a kernel lock",
			   TYPE_UNKNOWN },
	[CLASS_FILE] = { "file", "File locks", "file locks", "waiting for a file lock",
			 TYPE_FILE_LOCK },
	[CLASS_USER] = { "user", "User locks", "user locks", "waiting for a user lock",
			 TYPE_FUTEX },
	[CLASS_BLOCKED] = { "blocked", "Blocked tasks", "blocked tasks", "blocked", TYPE_SLEEP },
};

type_set wait_type_parse(const char *name)
{
	type_set set = strcasecmp(name, "mutex-spin") ? 0 : TYPE_SET_MUTEX_SPIN;

	for (enum wait_type type = 0; type < WAIT_TYPES; type++) {
		const struct wait_type_info *info = &wait_types[type];

		if (!strcasecmp(name, info->name) || !strcasecmp(name, info->family) ||
		    (info->alias && !strcasecmp(name, info->alias)))
			set |= TYPE_BIT(type);
	}
	return set;
}

class_set wait_class_parse(const char *name)
{
	for_each_class(class, CLASS_SET_ALL)
		if (!strcasecmp(name, wait_classes[class].name))
			return CLASS_BIT(class);
	return !strcasecmp(name, "all")	  ? CLASS_SET_ALL :
	       !strcasecmp(name, "locks") ? CLASS_SET_LOCKS :
					    0;
}

type_set wait_types_of(class_set classes)
{
	type_set types = 0;

	for (enum wait_type type = 0; type < WAIT_TYPES; type++)
		if (classes & CLASS_BIT(wait_types[type].class))
			types |= TYPE_BIT(type);
	return types;
}

class_set wait_classes_of(type_set types)
{
	class_set classes = types & TYPE_SET_MUTEX_SPIN ? CLASS_BIT(CLASS_KERNEL) : 0;

	for (enum wait_type type = 0; type < WAIT_TYPES; type++)
		if (type_set_has(types, type))
			classes |= CLASS_BIT(wait_types[type].class);
	return classes;
}

enum wait_class wait_source_class(enum wait_source source)
{
	enum wait_type type = 0;

	while (wait_types[type].source != source)
		type++;
	return wait_types[type].class;
}
