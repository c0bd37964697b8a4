// SPDX-License-Identifier: MIT
#include "model/data/wait_type.h"

#include <strings.h>

static const struct {
	const char *name, *family, *alias;
} types[WAIT_TYPES] = {
	[TYPE_SPINLOCK] = { "spinlock", "spinlock", 0 },
	[TYPE_RWLOCK_READ] = { "rwlock:R", "rwlock", 0 },
	[TYPE_RWLOCK_WRITE] = { "rwlock:W", "rwlock", 0 },
	[TYPE_MUTEX] = { "mutex", "mutex", 0 },
	[TYPE_RWSEM_READ] = { "rwsem:R", "rwsem", 0 },
	[TYPE_RWSEM_WRITE] = { "rwsem:W", "rwsem", 0 },
	[TYPE_SEMAPHORE] = { "semaphore", "semaphore", 0 },
	[TYPE_RT_MUTEX] = { "rt-mutex", "rt-mutex", "rtmutex" },
	[TYPE_RWLOCK_RT_READ] = { "rwlock-rt:R", "rwlock-rt", 0 },
	[TYPE_RWLOCK_RT_WRITE] = { "rwlock-rt:W", "rwlock-rt", 0 },
	[TYPE_PCPU_SEM_READ] = { "pcpu-sem:R", "pcpu-sem", "percpu-rwsem" },
	[TYPE_PCPU_SEM_WRITE] = { "pcpu-sem:W", "pcpu-sem", "percpu-rwsem" },
	[TYPE_UNKNOWN] = { "unknown", "unknown", 0 },
};

const char *wait_type_name(enum wait_type type)
{
	return types[type].name;
}

const char *wait_type_family(enum wait_type type)
{
	return types[type].family;
}

unsigned int wait_type_parse(const char *name)
{
	unsigned int set = strcasecmp(name, "mutex-spin") ? 0 : TYPE_SET_MUTEX_SPIN;

	for (unsigned int type = 0; type < WAIT_TYPES; type++)
		if (!strcasecmp(name, types[type].name) || !strcasecmp(name, types[type].family) ||
		    (types[type].alias && !strcasecmp(name, types[type].alias)))
			set |= 1U << type;
	return set;
}
