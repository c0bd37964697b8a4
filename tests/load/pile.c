// SPDX-License-Identifier: MIT
#include "tests/load/pile.h"

#include <err.h>
#include <inttypes.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/load/flags.h"
#include "tests/load/locks.h"
#include "tests/load/task.h"

static const struct lock_kind *kind;
static sem_t progress;
static _Atomic uint64_t total;
static _Atomic pid_t newest_waiter;

static void await_progress(void)
{
	while (sem_wait(&progress))
		;
}

/* Threads that ended would wait for each other's locks, so they last as long as the process. */
static _Noreturn void linger(void)
{
	for (;;)
		pause();
}

static void *run_holder(void *lock)
{
	task_name("holder");
	kind->hold(lock);
	linger();
}

static void *run_waiter(void *lock)
{
	uint64_t start;

	task_name("waiter");
	newest_waiter = gettid();
	sem_post(&progress);
	start = task_clock();
	kind->take(lock, 0);
	total += task_clock() - start;
	sem_post(&progress);
	linger();
}

/* Returns @count locks, each held by a thread that has stopped at its own page of @gate. */
static struct lock *hold_locks(const struct gate *gate, unsigned int count)
{
	struct lock *locks = calloc(count, sizeof(*locks));

	if (!locks)
		err(1, "%u locks", count);
	for (unsigned int i = 0; i < count; i++) {
		locks[i].gate = *gate;
		locks[i].gate.memory += i * gate->page_size;
		locks[i].fd = kind->open(&locks[i]);
		task_spawn(run_holder, &locks[i]);
		gate->await(gate);
	}
	return locks;
}

int pile_main(int argc, char **argv)
{
	unsigned int waiters = 2000, count = 1;
	const char *name = "mutex";
	const struct flag flags[] = {
		{ "lock", "mutex or rwsem", .text = &name },
		{ "locks", "how many of them (1)", .count = &count },
		{ "waiters", "threads that are spread over the locks (2000)", .count = &waiters },
		{ 0 },
	};
	struct rlimit files;
	struct lock *locks;
	struct gate gate;
	sigset_t release;
	int number;

	flags_parse(argc, argv, flags);
	kind = lock_kind_find(name);
	sigemptyset(&release);
	sigaddset(&release, SIGUSR2);
	pthread_sigmask(SIG_BLOCK, &release, NULL);
	must(getrlimit(RLIMIT_NOFILE, &files));
	files.rlim_cur = files.rlim_max;
	must(setrlimit(RLIMIT_NOFILE, &files));
	sem_init(&progress, 0, 0);

	gate = gate_userfault(count);
	locks = hold_locks(&gate, count);
	printf("{\"event\":\"ready\",\"pid\":%d}\n", getpid());
	for (unsigned int i = 0; i < waiters; i++) {
		task_spawn(run_waiter, &locks[i % count]);
		await_progress();
		task_await_blocked(newest_waiter);
	}
	puts("{\"event\":\"blocked\"}");

	sigwait(&release, &number);
	for (unsigned int i = 0; i < count; i++)
		gate.open(&gate, locks[i].gate.memory);
	for (unsigned int i = 0; i < waiters; i++)
		await_progress();
	printf("{\"event\":\"done\",\"count\":%u,\"total\":%" PRIu64 "}\n", waiters, total);
	free(locks);
	return 0;
}
