// SPDX-License-Identifier: MIT
#include "tests/load/user_locks.h"

#include <err.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "tests/load/task.h"

#define TIMEOUT_SECONDS 3600

/* The home-made lock waits on a value that no C library's lock does. */
enum {
	FREE,
	HELD = 5,
	WANTED = 7
};

static const struct user_lock_kind kinds[] = {
	{ "mutex", .family = USER_MUTEX },
	{ "recursive", USER_MUTEX, .type = PTHREAD_MUTEX_RECURSIVE },
	{ "errorcheck", USER_MUTEX, .type = PTHREAD_MUTEX_ERRORCHECK },
	{ "adaptive", USER_MUTEX, .type = PTHREAD_MUTEX_ADAPTIVE_NP },
	{ "timed", .family = USER_TIMED_MUTEX },
	{ "robust", USER_MUTEX, .robustness = PTHREAD_MUTEX_ROBUST },
	{ "pi", USER_MUTEX, .protocol = PTHREAD_PRIO_INHERIT },
	{ "rwlock", .family = USER_RWLOCK },
	{ "futex", .family = USER_FUTEX },
	{ 0 },
};

const struct user_lock_kind *user_lock_kind(const char *name)
{
	for (const struct user_lock_kind *kind = kinds; kind->name; kind++)
		if (!strcmp(kind->name, name))
			return kind;
	errx(2, "--lock: there is no '%s'", name);
}

static void check(int error, const char *action)
{
	if (error)
		errx(1, "cannot %s a lock: %s", action, strerror(error));
}

void user_lock_init(const struct user_lock_kind *kind, union user_lock *lock, bool shared)
{
	int sharing = shared ? PTHREAD_PROCESS_SHARED : PTHREAD_PROCESS_PRIVATE;
	pthread_rwlockattr_t rwlock;
	pthread_mutexattr_t mutex;

	if (kind->family == USER_FUTEX) {
		lock->word = FREE;
	} else if (kind->family == USER_RWLOCK) {
		pthread_rwlockattr_init(&rwlock);
		pthread_rwlockattr_setpshared(&rwlock, sharing);
		/* Otherwise two readers that overlap keep every writer out. */
		pthread_rwlockattr_setkind_np(&rwlock,
					      PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
		check(pthread_rwlock_init(&lock->rwlock, &rwlock), "make");
	} else {
		pthread_mutexattr_init(&mutex);
		pthread_mutexattr_setpshared(&mutex, sharing);
		pthread_mutexattr_settype(&mutex, kind->type);
		pthread_mutexattr_setprotocol(&mutex, kind->protocol);
		pthread_mutexattr_setrobust(&mutex, kind->robustness);
		check(pthread_mutex_init(&lock->mutex, &mutex), "make");
	}
}

/* It omits FUTEX_PRIVATE_FLAG, as such locks often do, and so works between processes too. */
static void take_home_made(union user_lock *lock)
{
	unsigned int expected = FREE;

	if (atomic_compare_exchange_strong(&lock->word, &expected, HELD))
		return;
	while (atomic_exchange(&lock->word, WANTED) != FREE)
		syscall(SYS_futex, &lock->word, FUTEX_WAIT, WANTED, NULL);
}

void user_lock_take(const struct user_lock_kind *kind, union user_lock *lock, bool reads)
{
	struct timespec deadline = { 0 };

	switch (kind->family) {
	case USER_MUTEX:
		check(pthread_mutex_lock(&lock->mutex), "take");
		break;
	case USER_TIMED_MUTEX:
		deadline.tv_sec = time(NULL) + TIMEOUT_SECONDS;
		check(pthread_mutex_timedlock(&lock->mutex, &deadline), "take");
		break;
	case USER_RWLOCK:
		check(reads ? pthread_rwlock_rdlock(&lock->rwlock) :
			      pthread_rwlock_wrlock(&lock->rwlock),
		      "take");
		break;
	case USER_FUTEX:
		take_home_made(lock);
		break;
	}
}

void user_lock_release(const struct user_lock_kind *kind, union user_lock *lock)
{
	if (kind->family == USER_RWLOCK)
		check(pthread_rwlock_unlock(&lock->rwlock), "release");
	else if (kind->family != USER_FUTEX)
		check(pthread_mutex_unlock(&lock->mutex), "release");
	else if (atomic_exchange(&lock->word, FREE) == WANTED)
		must(syscall(SYS_futex, &lock->word, FUTEX_WAKE, 1));
}

void *user_shared_memory(const char *path, size_t size)
{
	int file = path ? must(open(path, O_RDWR | O_CREAT | O_TRUNC, 0600)) : -1;
	void *memory;

	if (path)
		must(ftruncate(file, (off_t)size));
	memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | (path ? 0 : MAP_ANONYMOUS),
		      file, 0);
	if (memory == MAP_FAILED)
		err(1, "cannot map shared memory");
	if (path)
		close(file);
	return memory;
}
