// SPDX-License-Identifier: MIT
#include "tests/load/spin.h"

#include <err.h>
#include <inttypes.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/load/flags.h"
#include "tests/load/locks.h"
#include "tests/load/task.h"

/* A waiter insists on an rwsem, and spins for it, only after a few timer ticks in the queue. */
#define QUEUED_MS 25

static struct {
	struct gate gate;
	int file;
	uint64_t end;
	pid_t spinner;
	sem_t asks, got;
} load;

static void write_much(void)
{
	static char block[16 << 20];

	must(pwrite(load.file, block, sizeof(block), 0));
}

static void *write_until_the_end(void *is_second)
{
	task_pin(is_second != NULL);
	while (task_clock() < load.end)
		write_much();
	return NULL;
}

static void *write_when_asked(void *argument __attribute__((unused)))
{
	task_pin(1);
	load.spinner = gettid();
	for (;;) {
		must(sem_post(&load.got));
		must(sem_wait(&load.asks));
		must(pwrite(load.file, "", 1, 0));
	}
	return NULL;
}

/* The spinner asks for the lock only while its holder sleeps, and so goes straight to the queue. */
static void *keep_gate(void *argument __attribute__((unused)))
{
	for (;;) {
		char *page = load.gate.await(&load.gate);

		must(sem_post(&load.asks));
		task_await_blocked(load.spinner);
		task_sleep(QUEUED_MS);
		load.gate.open(&load.gate, page);
	}
	return NULL;
}

/* The long write follows the release at once, so it usually has the lock before the waiter wakes.
 */
static void *overtake_the_queue(void *once)
{
	load.gate = gate_userfault(1);
	must(sem_init(&load.asks, 0, 0));
	must(sem_init(&load.got, 0, 0));
	task_spawn(write_when_asked, NULL);
	task_spawn(keep_gate, NULL);
	task_pin(0);
	must(sem_wait(&load.got));
	do {
		load.gate.shut(&load.gate, load.gate.memory);
		must(pwrite(load.file, load.gate.memory, 1, 0));
		write_much();
		must(sem_wait(&load.got));
	} while (!once && task_clock() < load.end);
	return NULL;
}

int spin_main(int argc, char **argv)
{
	double seconds = 1;
	bool queued = false;
	const struct flag flags[] = {
		{ "queued", "spin only as the first in the queue", .on = &queued },
		{ "seconds", "how long it lasts (1)", .number = &seconds },
		{ 0 },
	};
	char **rest = flags_parse(argc, argv, flags);
	uint64_t start = task_clock();

	if (*rest)
		errx(2, "unexpected argument '%s'", *rest);
	load.file = lock_open_file();
	load.end = start + (uint64_t)(seconds * NS_PER_SECOND);
	/* One round in the queue makes sure that the lock has a wait, and so a row in a report. */
	pthread_join(task_spawn(overtake_the_queue, queued ? NULL : &load), NULL);
	if (!queued) {
		pthread_t second = task_spawn(write_until_the_end, &load);

		write_until_the_end(NULL);
		pthread_join(second, NULL);
	}
	printf("{\"event\":\"done\",\"elapsed\":%" PRIu64 "}\n", task_clock() - start);
	return 0;
}
