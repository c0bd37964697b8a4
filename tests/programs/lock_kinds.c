// SPDX-License-Identifier: MIT
/*
 * Makes a thread wait for each of the locks that the arguments name, again and again until it is
 * killed, beside threads that are only idle. Tests build it with several C libraries.
 */
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define HOLD_US 20000

static pthread_mutex_t plain_lock, timed_lock, recursive_lock, robust_lock, pi_lock;
static pthread_rwlock_t read_lock, write_lock, queued_lock;
static struct {
	long before[8];
	pthread_mutex_t lock;
} table;

static pthread_mutex_t condition_lock;
static pthread_cond_t condition;
static sem_t semaphore;
static pthread_barrier_t barrier;

struct scene {
	const char *name;
	void *lock;
	/* Each takes the lock, keeps it for a while if told to, and releases it. */
	void (*holder)(void *lock, bool hold);
	void (*waiter)(void *lock, bool hold);
};

static void pause_if(bool hold)
{
	if (hold)
		usleep(HOLD_US);
}

static void take_mutex(void *lock, bool hold)
{
	pthread_mutex_lock(lock);
	pause_if(hold);
	pthread_mutex_unlock(lock);
}

static void take_timed(void *lock, bool hold)
{
	pthread_mutex_timedlock(lock, &(struct timespec){ .tv_sec = time(NULL) + 3600 });
	pause_if(hold);
	pthread_mutex_unlock(lock);
}

static void take_to_read(void *lock, bool hold)
{
	pthread_rwlock_rdlock(lock);
	pause_if(hold);
	pthread_rwlock_unlock(lock);
}

static void take_to_write(void *lock, bool hold)
{
	pthread_rwlock_wrlock(lock);
	pause_if(hold);
	pthread_rwlock_unlock(lock);
}

static void take_stream(void *lock, bool hold)
{
	(void)lock;
	flockfile(stdout);
	pause_if(hold);
	funlockfile(stdout);
}

#ifdef __GLIBC__
static ssize_t write_slowly(void *cookie, const char *bytes, size_t size)
{
	(void)cookie;
	(void)bytes;
	usleep(HOLD_US / 4);
	return (ssize_t)size;
}

/* malloc_stats() writes to stderr while it holds an arena. */
static void take_arena(void *lock, bool hold)
{
	void *volatile memory = lock;

	if (hold)
		malloc_stats();
	memory = malloc(8192);
	free(memory);
}

static void prepare_arena(void)
{
	mallopt(M_ARENA_MAX, 1);
	stderr = fopencookie(NULL, "w", (cookie_io_functions_t){ .write = write_slowly });
	setbuf(stderr, NULL);
}
#else
#define take_arena NULL
#define prepare_arena()
#endif

static struct scene scenes[] = {
	{ "plain", &plain_lock, take_mutex, take_mutex },
	{ "timed", &timed_lock, take_mutex, take_timed },
	{ "recursive", &recursive_lock, take_mutex, take_mutex },
	{ "robust", &robust_lock, take_mutex, take_mutex },
	{ "pi", &pi_lock, take_mutex, take_mutex },
	{ "member", &table.lock, take_mutex, take_mutex },
	{ "read", &read_lock, take_to_write, take_to_read },
	{ "write", &write_lock, take_to_read, take_to_write },
	{ "queued", &queued_lock, take_to_write, take_to_write },
	{ "stdio", NULL, take_stream, take_stream },
	{ "malloc", NULL, take_arena, take_arena },
	{ 0 },
};

static void *hold_for_ever(void *argument)
{
	for (const struct scene *scene = argument;; usleep(HOLD_US / 4))
		scene->holder(scene->lock, true);
	return NULL;
}

static void *wait_for_ever(void *argument)
{
	for (const struct scene *scene = argument;; usleep(HOLD_US / 2))
		scene->waiter(scene->lock, false);
	return NULL;
}

static void *pause_once(void *argument)
{
	usleep(HOLD_US);
	return argument;
}

static pthread_t start(void *(*run)(void *), void *argument)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, run, argument))
		abort();
	return thread;
}

static void *idle_for_ever(void *argument)
{
	for (;;) {
		pthread_mutex_lock(&condition_lock);
		pthread_cond_wait(&condition, &condition_lock);
		pthread_mutex_unlock(&condition_lock);
		sem_wait(&semaphore);
		pthread_barrier_wait(&barrier);
	}
	return argument;
}

static void init_mutex(pthread_mutex_t *mutex, int (*set)(pthread_mutexattr_t *, int), int value)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	if (set(&attributes, value) || pthread_mutex_init(mutex, &attributes))
		abort();
}

static void *wake_for_ever(void *argument)
{
	for (;;) {
		usleep(HOLD_US);
		sem_post(&semaphore);
		usleep(HOLD_US);
		pthread_barrier_wait(&barrier);
	}
	return argument;
}

int main(int argc, char **argv)
{
	init_mutex(&recursive_lock, pthread_mutexattr_settype, PTHREAD_MUTEX_RECURSIVE);
	init_mutex(&robust_lock, pthread_mutexattr_setrobust, PTHREAD_MUTEX_ROBUST);
	init_mutex(&pi_lock, pthread_mutexattr_setprotocol, PTHREAD_PRIO_INHERIT);
	sem_init(&semaphore, 0, 0);
	pthread_barrier_init(&barrier, NULL, 2);
	prepare_arena();
	start(idle_for_ever, NULL);
	start(wake_for_ever, NULL);
	for (int i = 1; i < argc; i++) {
		struct scene *scene = scenes;

		while (scene->name && strcmp(scene->name, argv[i]) != 0)
			scene++;
		if (!scene->holder)
			return 2;
		start(hold_for_ever, scene);
		start(wait_for_ever, scene);
	}
	for (;;) {
		pthread_join(start(pause_once, NULL), NULL);
		pthread_cond_signal(&condition);
	}
}
