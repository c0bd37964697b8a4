// SPDX-License-Identifier: MIT
/* Threads or processes that contend for user-space locks, and time their own waiting. */
#include "tests/load/user.h"

#include <err.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/load/flags.h"
#include "tests/load/task.h"

#define TAKERS_MAX 64

/* In shared memory, since a taker may be a process. */
struct taker {
	pthread_t thread;
	pid_t tid;
	bool hogs, reads;
	uint64_t turns, waited, held;
};

union user_lock user_global_lock;

static struct {
	const struct user_lock_kind *kind;
	union user_lock *locks;
	unsigned int lock_count, takers, readers;
	double seconds, hold_ms, hog_ms, pause_ms;
	bool busy, shared, stay;
	uint64_t start, end;
} load = { .lock_count = 1, .takers = 4, .seconds = 1, .hold_ms = 2, .pause_ms = 0.2 };

static void hold(struct taker *taker, uint64_t asked, double ms)
{
	uint64_t taken = task_clock();

	if (!load.busy)
		task_sleep(ms);
	while (load.busy && (double)(task_clock() - taken) < ms * NS_PER_MS)
		;
	taker->waited += taken - asked;
	taker->held += task_clock() - taken;
}

/* The two kinds of turn have a frame each, by which a test tells their stacks apart. */
static __attribute__((noinline)) void user_turn(struct taker *taker, union user_lock *lock)
{
	uint64_t asked = task_clock();

	user_lock_take(load.kind, lock, taker->reads);
	hold(taker, asked, load.hold_ms);
	user_lock_release(load.kind, lock);
	taker->turns++;
}

static __attribute__((noinline)) void user_hog_turn(struct taker *taker, union user_lock *lock)
{
	uint64_t asked = task_clock();

	user_lock_take(load.kind, lock, false);
	hold(taker, asked, load.hog_ms);
	user_lock_release(load.kind, lock);
	taker->turns++;
}

static void *take_turns(void *argument)
{
	struct taker *taker = argument;

	taker->tid = gettid();
	task_name(taker->hogs ? "hog" : taker->reads ? "reader" : "taker");
	for (uint64_t now; (now = task_clock()) < load.end; task_sleep(load.pause_ms)) {
		/* All move from lock to lock together, so that each lock is contended. */
		uint64_t nth = (now - load.start) * load.lock_count / (load.end - load.start);

		if (taker->hogs)
			user_hog_turn(taker, &load.locks[nth]);
		else
			user_turn(taker, &load.locks[nth]);
	}
	return NULL;
}

static void make_locks(const char *place, const char *file)
{
	load.shared = !strcmp(place, "shared");
	if (load.shared)
		load.locks = user_shared_memory(file, load.lock_count * sizeof(*load.locks));
	else if (!strcmp(place, "heap"))
		load.locks = calloc(load.lock_count, sizeof(*load.locks));
	else if (!strcmp(place, "global") && load.lock_count == 1)
		load.locks = &user_global_lock;
	if (!load.locks)
		errx(2, "cannot put %u locks in the place '%s'", load.lock_count, place);
	for (unsigned int at = 0; at < load.lock_count; at++)
		user_lock_init(load.kind, &load.locks[at], load.shared);
}

static void run(struct taker *takers)
{
	load.start = task_clock();
	load.end = load.start + (uint64_t)(load.seconds * NS_PER_SECOND);
	for (unsigned int at = 0; at < load.takers; at++) {
		takers[at].hogs = !at && load.hog_ms > 0;
		takers[at].reads = at >= load.takers - load.readers;
		if (!load.shared) {
			takers[at].thread = task_spawn(take_turns, &takers[at]);
		} else if (!task_fork()) {
			take_turns(&takers[at]);
			/* A tracer needs the process, to read its code. It dies with its parent. */
			if (load.stay)
				raise(SIGSTOP);
			_exit(0);
		}
	}
	for (unsigned int at = 0; at < load.takers; at++) {
		int status = 0;

		if (load.shared)
			must(waitpid(-1, &status, load.stay ? WUNTRACED : 0));
		else
			pthread_join(takers[at].thread, NULL);
		if (status && !WIFSTOPPED(status))
			errx(1, "a taker failed");
	}
}

static void report(const struct taker *takers)
{
	uint64_t turns = 0, waited = 0;

	for (const struct taker *taker = takers; taker < takers + load.takers; taker++) {
		printf("{\"event\":\"taker\",\"tid\":%d,\"hog\":%s,\"turns\":%" PRIu64
		       ",\"total\":%" PRIu64 ",\"held\":%" PRIu64 "}\n",
		       taker->tid, taker->hogs ? "true" : "false", taker->turns, taker->waited,
		       taker->held);
		turns += taker->turns;
		waited += taker->waited;
	}
	printf("{\"event\":\"done\",\"pid\":%d,\"turns\":%" PRIu64 ",\"total\":%" PRIu64 "}\n",
	       getpid(), turns, waited);
}

int user_main(int argc, char **argv)
{
	const char *lock = "mutex", *place = "global", *file = NULL;
	bool gated = false;
	const struct flag flags[] = {
		{ "lock", USER_LOCK_KINDS, .text = &lock },
		{ "place", "global, heap, or shared between processes", .text = &place },
		{ "file", "the file that holds a shared lock (none)", .text = &file },
		{ "locks", "how many heap or shared locks, one after another (1)",
		  .count = &load.lock_count },
		{ "threads", "how many take turns (4)", .count = &load.takers },
		{ "readers", "how many of them read an rwlock (0)", .count = &load.readers },
		{ "seconds", "for how long (1)", .number = &load.seconds },
		{ "ms", "how long a holder sleeps (2)", .number = &load.hold_ms },
		{ "hog-ms", "how long the first one does, if it is a hog", .number = &load.hog_ms },
		{ "busy", "a holder runs instead of sleeping", .on = &load.busy },
		{ "pause-ms", "how long it sleeps before it asks again (0.2)",
		  .number = &load.pause_ms },
		{ "gated", "begin only at SIGUSR2", .on = &gated },
		{ "stay", "exit only at SIGUSR2", .on = &load.stay },
		{ 0 },
	};
	char **rest = flags_parse(argc, argv, flags);
	struct taker *takers = user_shared_memory(NULL, TAKERS_MAX * sizeof(*takers));
	sigset_t go_on;
	int number;

	if (*rest || !load.takers || load.takers > TAKERS_MAX || load.readers > load.takers ||
	    !load.lock_count)
		errx(2, "bad usage; see --help");
	sigemptyset(&go_on);
	sigaddset(&go_on, SIGUSR2);
	pthread_sigmask(SIG_BLOCK, &go_on, NULL);
	load.kind = user_lock_kind(lock);
	make_locks(place, file);
	printf("{\"event\":\"ready\",\"pid\":%d,\"address\":\"%p\"}\n", getpid(),
	       (void *)load.locks);
	if (gated)
		sigwait(&go_on, &number);
	run(takers);
	report(takers);
	if (load.stay)
		sigwait(&go_on, &number);
	return 0;
}
