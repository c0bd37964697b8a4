// SPDX-License-Identifier: MIT
#include "tests/load/demo.h"

#include <limits.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/load/flags.h"
#include "tests/load/storm.h"
#include "tests/load/task.h"
#include "tests/load/wait.h"

/* A role with waiters makes waits of `ms`; one without makes storms that long. */
static const struct role {
	const char *process, *thread, *lock;
	unsigned int waiters;
	double ms, gap_ms;
	const char *directory;
} roles[] = {
	{ "demo-db", "wal-writer", "rwsem", 4, 12, 45, NULL },
	{ "demo-log", "log-reader", "mutex", 2, 3, 20, NULL },
	{ "demo-mail", "spool-scan", "readers", 5, 40, 700, "/tmp/spool" },
	{ "demo-backup", "cleaner", "directory", 1, 2400, 4300, "/tmp/old" },
	{ "demo-web", "acceptor", "spinlock", 0, 150, 1700, NULL },
	{ "demo-cache", "allocator", "mmap", 0, 250, 2900, NULL },
	{ "demo-queue", "notifier", "two-callers", 0, 120, 2300, NULL },
	{ "demo-init", "reaper", "rwlock", 0, 60, 3700, NULL },
	{ 0 },
};

/* As in a container, the role gets a /tmp of its own, which leaves nothing behind. */
static void make_directory(const char *path)
{
	must(unshare(CLONE_NEWNS));
	must(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	must(mount("demo", "/tmp", "tmpfs", 0, NULL));
	must(mkdir(path, 0700));
}

static void make_waits(const struct role *role)
{
	struct wait_plan plan = wait_defaults;

	if (role->directory)
		make_directory(role->directory);
	plan.lock = role->lock;
	plan.path = role->directory;
	plan.name = role->thread;
	plan.holder_name = role->process;
	plan.waiters = role->waiters;
	plan.ms = role->ms;
	plan.gap_ms = role->gap_ms;
	plan.repeat = UINT_MAX;
	plan.quiet = true;
	wait_run(&plan);
}

static void make_storms(const struct role *role)
{
	struct storm_plan plan = {
		.lock = role->lock, .name = role->thread, .seconds = role->ms / 1000, .quiet = true
	};

	for (;;) {
		pid_t child = task_fork();

		if (!child) {
			storm_run(&plan);
			_exit(0);
		}
		must(waitpid(child, NULL, 0));
		task_sleep(role->gap_ms);
	}
}

int demo_main(int argc, char **argv)
{
	const struct flag flags[] = { { 0 } };
	char **command = flags_parse(argc, argv, flags);

	for (const struct role *role = roles; role->process; role++) {
		if (task_fork())
			continue;
		task_name(role->process);
		(role->waiters ? make_waits : make_storms)(role);
		_exit(0);
	}

	/* The roles stay our children across exec, and so end with the command. */
	if (*command)
		must(execvp(*command, command));
	pause();
	return 0;
}
