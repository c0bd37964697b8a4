// SPDX-License-Identifier: MIT
#include "tests/load/turns.h"

#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "tests/load/flags.h"
#include "tests/load/locks.h"
#include "tests/load/task.h"

#define THREADS_MAX 64

struct taker {
	const struct turns_kind *kind;
	pthread_t thread;
	char *page; /* of the gate */
	int own_file;
	bool reads;
};

struct turns_kind {
	const char *name;
	void (*take_turn)(const struct taker *taker);
	bool gated;
};

/* The gatekeeper uses all this until the process ends. */
static struct {
	unsigned int turns;
	double hold_ms, pause_ms;
	struct gate gate;
	int file;
	pthread_barrier_t start;
	_Atomic unsigned int begun, taken;
	uint64_t first, last; /* when the first and the last turn began */
} load = { .turns = 100, .hold_ms = 10 };

/* This runs while the lock is held. */
static void hold(void)
{
	load.last = task_clock();
	if (!load.taken++)
		load.first = load.last;
	task_sleep(load.hold_ms);
}

static void turn_at_position(const struct taker *taker)
{
	load.gate.shut(&load.gate, taker->page);
	must(read(load.file, taker->page, 1));
}

static void turn_at_inode(const struct taker *taker)
{
	load.gate.shut(&load.gate, taker->page);
	must(pwrite(load.file, taker->page, 1, 0));
}

static void turn_at_flock(const struct taker *taker)
{
	must(flock(taker->own_file, taker->reads ? LOCK_SH : LOCK_EX));
	hold();
	must(flock(taker->own_file, LOCK_UN));
}

static void turn_at_range(const struct taker *taker)
{
	struct flock range = { taker->reads ? F_RDLCK : F_WRLCK, .l_start = 10, .l_len = 10 };

	must(fcntl(taker->own_file, F_OFD_SETLKW, &range));
	hold();
	range.l_type = F_UNLCK;
	must(fcntl(taker->own_file, F_OFD_SETLK, &range));
}

static const struct turns_kind kinds[] = {
	{ "mutex", turn_at_position, true },
	{ "rwsem", turn_at_inode, true },
	{ "flock", turn_at_flock, false },
	{ "ofd-lock", turn_at_range, false },
	{ 0 },
};

static void *keep_gate(void *argument __attribute__((unused)))
{
	for (;;) {
		char *page = load.gate.await(&load.gate);

		hold();
		load.gate.open(&load.gate, page);
	}
	return NULL;
}

static void *take_turns(void *argument)
{
	const struct taker *taker = argument;

	pthread_barrier_wait(&load.start);
	while (load.begun++ < load.turns) {
		taker->kind->take_turn(taker);
		if (load.pause_ms > 0)
			task_sleep(load.pause_ms);
	}
	return NULL;
}

static void run(const struct turns_kind *kind, unsigned int threads, unsigned int readers)
{
	struct taker takers[THREADS_MAX];
	char path[32];

	load.file = lock_open_file();
	must(ftruncate(load.file, load.turns));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", load.file);
	if (kind->gated) {
		load.gate = gate_userfault(threads);
		task_spawn(keep_gate, NULL);
	}
	pthread_barrier_init(&load.start, NULL, threads);
	for (unsigned int at = 0; at < threads; at++) {
		takers[at] = (struct taker){
			.kind = kind,
			.page = kind->gated ? load.gate.memory + at * load.gate.page_size : NULL,
			.own_file = must(open(path, O_RDWR | O_CLOEXEC)),
			.reads = at < readers,
		};
		takers[at].thread = task_spawn(take_turns, &takers[at]);
	}
	for (unsigned int at = 0; at < threads; at++)
		pthread_join(takers[at].thread, NULL);
}

int turns_main(int argc, char **argv)
{
	const struct turns_kind *kind = kinds;
	unsigned int threads = 4, readers = 0;
	const char *lock = "mutex";
	const struct flag flags[] = {
		{ "lock", "mutex, rwsem, flock or ofd-lock", .text = &lock },
		{ "threads", "how many take turns (4)", .count = &threads },
		{ "readers", "how many of them share a file lock (0)", .count = &readers },
		{ "turns", "how many they take in all (100)", .count = &load.turns },
		{ "ms", "how long a holder sleeps (10)", .number = &load.hold_ms },
		{ "pause-ms", "how long it sleeps before it asks again (0)",
		  .number = &load.pause_ms },
		{ 0 },
	};
	char **rest = flags_parse(argc, argv, flags);

	while (kind->name && strcmp(kind->name, lock) != 0)
		kind++;
	if (*rest || !kind->name || !threads || threads > THREADS_MAX || load.turns < 2)
		errx(2, "bad usage; see --help");
	run(kind, threads, readers);
	printf("{\"event\":\"done\",\"turns\":%u,\"turn\":%" PRIu64 "}\n", load.taken,
	       (load.last - load.first) / (load.taken - 1));
	return 0;
}
