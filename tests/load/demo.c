// SPDX-License-Identifier: MIT
#include "tests/load/demo.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/load/flags.h"
#include "tests/load/storm.h"
#include "tests/load/task.h"
#include "tests/load/wait.h"

/* A role has `waiters` tasks wait for about `ms`, or storms for that long, and then rests. */
struct role {
	void (*play)(const struct role *role);
	const char *process, *thread, *lock;
	unsigned int waiters;
	double ms, gap_ms;
	const char *directory;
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

/* Jobs take turns at a lock file, each for `ms`. */
static void make_queue(const struct role *role)
{
	int file;

	for (unsigned int job = 0; job < role->waiters && task_fork(); job++)
		;
	must(chdir(role->directory));
	file = must(open(role->lock, O_CREAT | O_WRONLY, 0600));
	for (;;) {
		must(flock(file, LOCK_EX));
		task_sleep(role->ms);
		must(flock(file, LOCK_UN));
		task_sleep(role->gap_ms);
	}
}

/* As after vfork, the parent is in uninterruptible sleep until its child ends. */
static void make_stalls(const struct role *role)
{
	for (;;) {
		pid_t child = must(syscall(SYS_clone, CLONE_VFORK | SIGCHLD, 0, 0, 0, 0));

		if (!child) {
			task_sleep(role->ms);
			_exit(0);
		}
		must(waitpid(child, NULL, 0));
		task_sleep(role->gap_ms);
	}
}

static const struct role roles[] = {
	{ make_waits, "demo-db", "wal-writer", "rwsem", 4, 12, 45, NULL },
	{ make_waits, "demo-log", "log-reader", "mutex", 2, 3, 20, NULL },
	{ make_waits, "demo-mail", "spool-scan", "readers", 5, 40, 700, "/tmp/spool" },
	{ make_waits, "demo-backup", "cleaner", "directory", 1, 2400, 4300, "/tmp/old" },
	{ make_storms, "demo-web", "acceptor", "spinlock", 0, 150, 1700, NULL },
	{ make_storms, "demo-cache", "allocator", "mmap", 0, 250, 2900, NULL },
	{ make_storms, "demo-queue", "notifier", "two-callers", 0, 120, 2300, NULL },
	{ make_storms, "demo-init", "reaper", "rwlock", 0, 60, 3700, NULL },
	{ make_queue, "demo-cron", NULL, "report.lock", 3, 400, 900, "/tmp/run" },
	{ make_stalls, "demo-build", NULL, NULL, 1, 700, 800, NULL },
	{ 0 },
};

int demo_main(int argc, char **argv)
{
	const struct flag flags[] = { { 0 } };
	char **command = flags_parse(argc, argv, flags);

	for (const struct role *role = roles; role->process; role++) {
		if (task_fork())
			continue;
		task_name(role->process);
		if (role->directory)
			make_directory(role->directory);
		role->play(role);
		_exit(0);
	}

	/* The roles stay our children across exec, and so end with the command. */
	if (*command)
		must(execvp(*command, command));
	pause();
	return 0;
}
