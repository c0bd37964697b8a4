// SPDX-License-Identifier: MIT
#include "model/data/wait_type.h"

#include <strings.h>

static const struct {
	const char *name, *family, *alias;
} types[LOCK_TYPES] = {
	[LOCK_SPINLOCK] = { "spinlock", "spinlock", 0 },
	[LOCK_RWLOCK_READ] = { "rwlock:R", "rwlock", 0 },
	[LOCK_RWLOCK_WRITE] = { "rwlock:W", "rwlock", 0 },
	[LOCK_MUTEX] = { "mutex", "mutex", 0 },
	[LOCK_RWSEM_READ] = { "rwsem:R", "rwsem", 0 },
	[LOCK_RWSEM_WRITE] = { "rwsem:W", "rwsem", 0 },
	[LOCK_SEMAPHORE] = { "semaphore", "semaphore", 0 },
	[LOCK_RT_MUTEX] = { "rt-mutex", "rt-mutex", "rtmutex" },
	[LOCK_RWLOCK_RT_READ] = { "rwlock-rt:R", "rwlock-rt", 0 },
	[LOCK_RWLOCK_RT_WRITE] = { "rwlock-rt:W", "rwlock-rt", 0 },
	[LOCK_PCPU_SEM_READ] = { "pcpu-sem:R", "pcpu-sem", "percpu-rwsem" },
	[LOCK_PCPU_SEM_WRITE] = { "pcpu-sem:W", "pcpu-sem", "percpu-rwsem" },
	[LOCK_UNKNOWN] = { "unknown", "unknown", 0 },
};

const char *lock_type_name(enum lock_type type)
{
	return types[type].name;
}

const char *lock_type_family(enum lock_type type)
{
	return types[type].family;
}

unsigned int lock_type_parse(const char *name)
{
	unsigned int set = strcasecmp(name, "mutex-spin") ? 0 : LOCK_SET_MUTEX_SPIN;

	for (unsigned int type = 0; type < LOCK_TYPES; type++)
		if (!strcasecmp(name, types[type].name) || !strcasecmp(name, types[type].family) ||
		    (types[type].alias && !strcasecmp(name, types[type].alias)))
			set |= 1U << type;
	return set;
}
