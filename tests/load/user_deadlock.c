// SPDX-License-Identifier: MIT
/* Two threads or processes that wait for user-space locks until they are killed. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/load/flags.h"
#include "tests/load/task.h"
#include "tests/load/user.h"

#define POLL_MS 1

struct party {
	const char *name;
	union user_lock *held, *wanted;
	const struct party *other;
	bool exits;
	_Atomic pid_t tid; /* set once it holds its lock */
};

union user_lock user_first_lock, user_second_lock;

static const struct user_lock_kind *kind;

static void *user_cross_locks(void *argument)
{
	struct party *party = argument;

	task_name(party->name);
	user_lock_take(kind, party->held, false);
	party->tid = gettid();
	/* Waiting here is no futex sleep, so the first that a party makes is for the lock. */
	while (!party->other->tid)
		task_sleep(POLL_MS);
	if (party->exits)
		return NULL;
	user_lock_take(kind, party->wanted, false);
	errx(1, "%s got its second lock", party->name);
}

static void await_futex_sleep(pid_t tid)
{
	char path[64], call[16];

	snprintf(path, sizeof(path), "/proc/%d/syscall", tid);
	for (bool asleep = false; !asleep; task_sleep(POLL_MS)) {
		FILE *file = fopen(path, "re");

		if (!file)
			err(1, "%s", path);
		asleep = fgets(call, sizeof(call), file) && strtol(call, NULL, 10) == SYS_futex;
		fclose(file);
	}
}

int user_deadlock_main(int argc, char **argv)
{
	const char *lock = "mutex", *file = NULL;
	bool shared = false, abandon = false;
	const struct flag flags[] = {
		{ "lock", USER_LOCK_KINDS, .text = &lock },
		{ "shared", "two processes instead of two threads", .on = &shared },
		{ "file", "the file that holds their locks (none)", .text = &file },
		{ "abandon", "the first exits with its lock held", .on = &abandon },
		{ 0 },
	};
	char **rest = flags_parse(argc, argv, flags);
	struct party *parties = user_shared_memory(NULL, 2 * sizeof(*parties));
	union user_lock *first = &user_first_lock, *second = &user_second_lock;

	if (*rest)
		errx(2, "bad usage; see --help");
	kind = user_lock_kind(lock);
	if (shared) {
		first = user_shared_memory(file, 2 * sizeof(*first));
		second = first + 1;
	}
	user_lock_init(kind, first, shared);
	user_lock_init(kind, second, shared);
	parties[0] = (struct party){ "first", first, second, &parties[1], .exits = abandon };
	parties[1] = (struct party){ "second", second, first, &parties[0], .exits = false };
	for (int at = 0; at < 2; at++) {
		if (!shared) {
			task_spawn(user_cross_locks, &parties[at]);
		} else if (!task_fork()) {
			user_cross_locks(&parties[at]);
			_exit(0);
		}
	}
	while (!parties[0].tid || !parties[1].tid)
		task_sleep(POLL_MS);
	if (!abandon)
		await_futex_sleep(parties[0].tid);
	await_futex_sleep(parties[1].tid);
	printf("{\"event\":\"stuck\",\"pid\":%d,\"first\":%d,\"second\":%d}\n", getpid(),
	       parties[0].tid, parties[1].tid);
	for (;;)
		pause();
}
