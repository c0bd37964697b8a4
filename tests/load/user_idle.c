// SPDX-License-Identifier: MIT
/*
 * Threads that sleep on futexes which are no locks. The main thread wakes each one once a round.
 * Each condition has a mutex of its own, which is free when it is signalled, so next to none of
 * the time that they report is contention.
 */
#include <err.h>
#include <inttypes.h>
#include <linux/futex.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "tests/load/flags.h"
#include "tests/load/task.h"
#include "tests/load/user.h"

#define TIMEOUT_SECONDS 3600

struct idler {
	const char *name;
	void (*sleep)(struct idler *idler);
	void (*wake)(struct idler *idler);
	pthread_t thread;
	pthread_mutex_t mutex;
	pthread_cond_t condition;
	sem_t semaphore;
	pthread_barrier_t barrier;
	_Atomic unsigned int wakes;
	unsigned int round;
	uint64_t slept;
};

static unsigned int rounds = 50;

static void sleep_on_condition(struct idler *idler)
{
	pthread_mutex_lock(&idler->mutex);
	while (idler->wakes <= idler->round)
		pthread_cond_wait(&idler->condition, &idler->mutex);
	pthread_mutex_unlock(&idler->mutex);
}

static void sleep_on_timed_condition(struct idler *idler)
{
	struct timespec deadline = { .tv_sec = time(NULL) + TIMEOUT_SECONDS };

	pthread_mutex_lock(&idler->mutex);
	while (idler->wakes <= idler->round)
		pthread_cond_timedwait(&idler->condition, &idler->mutex, &deadline);
	pthread_mutex_unlock(&idler->mutex);
}

static void signal_condition(struct idler *idler)
{
	pthread_mutex_lock(&idler->mutex);
	idler->wakes++;
	pthread_mutex_unlock(&idler->mutex);
	pthread_cond_signal(&idler->condition);
}

static void sleep_on_semaphore(struct idler *idler)
{
	sem_wait(&idler->semaphore);
}

static void post_semaphore(struct idler *idler)
{
	sem_post(&idler->semaphore);
}

static void meet_at_barrier(struct idler *idler)
{
	pthread_barrier_wait(&idler->barrier);
}

static void *await_post(void *idler)
{
	sleep_on_semaphore(idler);
	return NULL;
}

static void join_thread(struct idler *idler)
{
	pthread_join(task_spawn(await_post, idler), NULL);
}

/* As a home-made thread pool does. The counter passes through the values that locks wait on. */
static void park(struct idler *idler)
{
	while (idler->wakes <= idler->round)
		syscall(SYS_futex, &idler->wakes, FUTEX_WAIT_PRIVATE, idler->round, NULL);
}

static void unpark(struct idler *idler)
{
	idler->wakes++;
	must(syscall(SYS_futex, &idler->wakes, FUTEX_WAKE_PRIVATE, 1));
}

static struct idler idlers[] = {
	{ "condition", sleep_on_condition, .wake = signal_condition },
	{ "timed-condition", sleep_on_timed_condition, .wake = signal_condition },
	{ "semaphore", sleep_on_semaphore, .wake = post_semaphore },
	{ "barrier", meet_at_barrier, .wake = meet_at_barrier },
	{ "join", join_thread, .wake = post_semaphore },
	{ "parked", park, .wake = unpark },
	{ 0 },
};

static void *idle(void *argument)
{
	struct idler *idler = argument;
	uint64_t start = task_clock();

	task_name(idler->name);
	for (; idler->round < rounds; idler->round++)
		idler->sleep(idler);
	idler->slept = task_clock() - start;
	return NULL;
}

static void *sleep_in_crowd(void *semaphore)
{
	task_name("crowd");
	sem_wait(semaphore);
	return NULL;
}

int user_idle_main(int argc, char **argv)
{
	static sem_t never_posted;
	unsigned int crowd = 0;
	double round_ms = 20;
	const struct flag flags[] = {
		{ "rounds", "how often each thread is woken (50)", .count = &rounds },
		{ "ms", "how long a round takes (20)", .number = &round_ms },
		{ "crowd", "how many more threads sleep throughout (0)", .count = &crowd },
		{ 0 },
	};
	uint64_t slept = 0;

	if (*flags_parse(argc, argv, flags))
		errx(2, "bad usage; see --help");
	sem_init(&never_posted, 0, 0);
	while (crowd--)
		task_spawn(sleep_in_crowd, &never_posted);
	for (struct idler *idler = idlers; idler->name; idler++) {
		pthread_mutex_init(&idler->mutex, NULL);
		pthread_cond_init(&idler->condition, NULL);
		sem_init(&idler->semaphore, 0, 0);
		pthread_barrier_init(&idler->barrier, NULL, 2);
		idler->thread = task_spawn(idle, idler);
	}
	printf("{\"event\":\"ready\",\"pid\":%d}\n", getpid());
	for (unsigned int round = 0; round < rounds; round++) {
		task_sleep(round_ms);
		for (struct idler *idler = idlers; idler->name; idler++)
			idler->wake(idler);
	}
	for (struct idler *idler = idlers; idler->name; idler++) {
		pthread_join(idler->thread, NULL);
		slept += idler->slept;
	}
	printf("{\"event\":\"done\",\"pid\":%d,\"total\":%" PRIu64 "}\n", getpid(), slept);
	return 0;
}
