// SPDX-License-Identifier: MIT
/* lockload makes lock contention of known shape, for the tests and the demo. */
#include <stdio.h>
#include <string.h>

#include "tests/load/blame.h"
#include "tests/load/busy.h"
#include "tests/load/churn.h"
#include "tests/load/demo.h"
#include "tests/load/file.h"
#include "tests/load/owners.h"
#include "tests/load/path.h"
#include "tests/load/pile.h"
#include "tests/load/spin.h"
#include "tests/load/stall.h"
#include "tests/load/storm.h"
#include "tests/load/turns.h"
#include "tests/load/user.h"
#include "tests/load/wait.h"

static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *help;
} commands[] = {
	{ "wait", wait_main, "waits of known number and length; then exec the command, if any" },
	{ "busy", busy_main, "a holder that runs, sleeps and reads, timed by its own clocks" },
	{ "blame", blame_main, "holders in turn, and readers that stay or leave" },
	{ "pile", pile_main, "thousands of threads asleep on mutexes, until SIGUSR2" },
	{ "storm", storm_main, "threads that fight over one lock" },
	{ "turns", turns_main, "threads that take turns with one lock, and time them" },
	{ "spin", spin_main, "a writer that spins for an rwsem, before its wait or within it" },
	{ "churn", churn_main, "ever new processes, cgroups and locks" },
	{ "stall", stall_main, "a task blocked on no lock, until the FIFO is opened" },
	{ "file", file_main, "take a lock on each of the files, and time the wait" },
	{ "path", path_main, "waits at the end of known call paths; SIGUSR2 starts the next path" },
	{ "user", user_main, "threads or processes that take turns with a user-space lock" },
	{ "deadlock", user_deadlock_main, "two of them that wait for each other, until killed" },
	{ "idle", user_idle_main, "threads asleep on futexes that are no locks" },
	{ "owners", owners_main, "a thread stuck on a mutex whose owner is hard to tell" },
	{ "demo", demo_main, "a varied load, for as long as the command runs" },
	{ 0 },
};

int main(int argc, char **argv)
{
	static char line[BUFSIZ];

	/* A buffer from malloc could need mmap_lock just when a test has it stuck. */
	setvbuf(stdout, line, _IOLBF, sizeof(line));
	for (const struct command *command = commands; argc > 1 && command->name; command++)
		if (!strcmp(command->name, argv[1]))
			return command->run(argc - 1, argv + 1);

	fputs("Usage: lockload LOAD [--help | options] [command]\n", stderr);
	for (const struct command *command = commands; command->name; command++)
		fprintf(stderr, "  %-8s %s\n", command->name, command->help);
	return 2;
}
