// SPDX-License-Identifier: MIT
#include "tests/load/file.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "tests/load/flags.h"
#include "tests/load/task.h"

static struct {
	const char *kind;
	unsigned int start, length, tries;
	double poll_ms;
	bool read, hold, thread, orphan;
} options = { .kind = "flock", .tries = UINT32_MAX };

static bool kind_is(const char *kind)
{
	return !strcmp(options.kind, kind);
}

/* Returns -1 and sets errno unless the lock is granted. */
static int request(const char *path, int fd)
{
	struct flock range = { .l_type = options.read ? F_RDLCK : F_WRLCK,
			       .l_start = options.start,
			       .l_len = options.length };
	bool polls = options.poll_ms > 0;

	if (kind_is("flock"))
		return flock(fd, (options.read ? LOCK_SH : LOCK_EX) | (polls ? LOCK_NB : 0));
	if (kind_is("posix-lock"))
		return fcntl(fd, polls ? F_SETLK : F_SETLKW, &range);
	if (kind_is("ofd-lock"))
		return fcntl(fd, polls ? F_OFD_SETLK : F_OFD_SETLKW, &range);
	if (kind_is("lease"))
		return fcntl(fd, F_SETLEASE, range.l_type);
	if (kind_is("open"))
		return open(path, options.read ? O_RDONLY : O_WRONLY);
	errx(2, "--kind: there is no '%s'", options.kind);
}

static void take(const char *path)
{
	int fd = kind_is("open") ?
			 -1 :
			 must(open(path, O_CREAT | (options.read ? O_RDONLY : O_RDWR), 0600));
	unsigned int tries = 0;
	uint64_t start, end;
	int error;

	printf("{\"event\":\"ready\",\"pid\":%d,\"tid\":%d}\n", getpid(), gettid());
	for (start = task_clock();; task_sleep(options.poll_ms)) {
		error = request(path, fd) < 0 ? errno : 0;
		end = task_clock();
		if (error != EAGAIN || ++tries >= options.tries)
			break;
		if (tries == 2)
			puts("{\"event\":\"polling\"}");
	}
	if (options.orphan && must(fork()))
		_exit(0);
	printf("{\"event\":\"done\",\"tid\":%d,\"total\":%" PRIu64 ",\"error\":\"%s\"}\n", gettid(),
	       end - start, error ? strerrorname_np(error) : "");
}

static sigset_t release_signal(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGUSR2);
	return set;
}

static void *take_all(void *paths)
{
	sigset_t release = release_signal();
	int number;

	for (char **path = paths; *path; path++) {
		take(*path);
		if (options.hold)
			sigwait(&release, &number);
	}
	/* Otherwise the main thread would hold the locks from this thread's exit until its own. */
	closefrom(STDERR_FILENO + 1);
	return NULL;
}

static void do_nothing(int number __attribute__((unused)))
{
}

int file_main(int argc, char **argv)
{
	const struct flag flags[] = {
		{ "kind", "flock, posix-lock, ofd-lock, lease, or open to break a lease",
		  .text = &options.kind },
		{ "read", "ask for a shared lock", .on = &options.read },
		{ "start", "the first byte (0)", .count = &options.start },
		{ "length", "the number of bytes (to the end)", .count = &options.length },
		{ "poll-ms", "try this often instead of blocking", .number = &options.poll_ms },
		{ "tries", "give up after this many", .count = &options.tries },
		{ "hold", "go on from each file only at SIGUSR2", .on = &options.hold },
		{ "thread", "do it all in a second thread", .on = &options.thread },
		{ "orphan", "take the lock, fork, and let the parent exit", .on = &options.orphan },
		{ 0 },
	};
	char **paths = flags_parse(argc, argv, flags);
	sigset_t release = release_signal();

	pthread_sigmask(SIG_BLOCK, &release, NULL);
	signal(SIGIO, SIG_IGN);
	/* SIGUSR1 restarts a blocked request, and SIGALRM makes it fail. */
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = do_nothing, .sa_flags = SA_RESTART },
		  NULL);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = do_nothing }, NULL);
	if (options.thread)
		pthread_join(task_spawn(take_all, paths), NULL);
	else
		take_all(paths);
	return 0;
}
