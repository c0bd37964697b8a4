// SPDX-License-Identifier: MIT
#include "tests/load/churn.h"

#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/load/flags.h"
#include "tests/load/task.h"
#include "tests/load/wait.h"

#define WAITERS 4
#define ROUNDS 64

static void live_briefly(unsigned int serial, const char *cgroup)
{
	struct wait_plan plan = wait_defaults;
	char name[32];

	snprintf(name, sizeof(name), "churn-%u", serial);
	task_name(name);
	if (cgroup)
		task_move_process(cgroup);
	plan.lock = serial % 2 ? "rwsem" : "mutex";
	plan.name = name;
	plan.waiters = WAITERS;
	plan.repeat = ROUNDS;
	plan.ms = 0;
	plan.distinct = plan.quiet = true;
	wait_run(&plan);
	_exit(0);
}

static void run_process(unsigned int serial, const char *parent_cgroup)
{
	char cgroup[PATH_MAX];
	pid_t child;
	int status;

	if (parent_cgroup) {
		snprintf(cgroup, sizeof(cgroup), "%s/churn-%u", parent_cgroup, serial);
		must(mkdir(cgroup, 0755));
	}
	child = task_fork();
	if (!child)
		live_briefly(serial, parent_cgroup ? cgroup : NULL);
	must(waitpid(child, &status, 0));
	if (parent_cgroup)
		must(rmdir(cgroup));
	if (status)
		errx(1, "process %d failed", child);
}

int churn_main(int argc, char **argv)
{
	double seconds = 1, gap_ms = 0;
	unsigned int waits = 0;
	const char *cgroup = NULL;
	const struct flag flags[] = {
		{ "seconds", "how long it lasts (1)", .number = &seconds },
		{ "waits", "go on until it has made this many, too", .count = &waits },
		{ "gap-ms", "the pause after each process (0)", .number = &gap_ms },
		{ "cgroup", "the directory to make cgroups in (none are made)", .text = &cgroup },
		{ 0 },
	};
	char **rest = flags_parse(argc, argv, flags);
	uint64_t end = task_clock() + (uint64_t)(seconds * NS_PER_SECOND);
	unsigned int serial;

	if (*rest)
		errx(2, "unexpected argument '%s'", *rest);
	for (serial = 0; task_clock() < end || serial * WAITERS * ROUNDS < waits; serial++) {
		run_process(serial, cgroup);
		task_sleep(gap_ms);
	}
	printf("{\"event\":\"done\",\"processes\":%u,\"count\":%u}\n", serial,
	       serial * WAITERS * ROUNDS);
	return 0;
}
