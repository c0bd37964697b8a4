// SPDX-License-Identifier: MIT
#include "tui/run/start_guard.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/base/array.h"
#include "model/base/clock.h"
#include "tui/run/signals.h"

/* Opening takes longer only for a FIFO or on a stuck disk. */
#define OPENING_TIMEOUT (100 * MILLISECOND)
#define FINISH_TIMEOUT (500 * MILLISECOND)

static struct {
	pthread_t thread;
	pthread_mutex_t opening;
	const char *_Atomic new_files[2];
	bool may_finish;
	atomic_bool finished;
	int signal; /* the first signal that asked to end, or 0 */
	uint64_t deadline;
} guard = { .opening = PTHREAD_MUTEX_INITIALIZER, .deadline = UINT64_MAX };

static void remove_new_files(void)
{
	struct timespec deadline = clock_timespec(clock_read(CLOCK_REALTIME) + OPENING_TIMEOUT);
	struct stat status;

	/* Without the lock, the main thread could create a file just after its removal. */
	if (pthread_mutex_timedlock(&guard.opening, &deadline))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(guard.new_files); i++) {
		const char *path = guard.new_files[i];

		if (path && !lstat(path, &status) && S_ISREG(status.st_mode) && !status.st_size)
			unlink(path);
	}
}

static void handle_signals(void)
{
	int signal;

	while ((signal = signals_next())) {
		if (signal == SIGTSTP) {
			signals_suspend();
		} else if (signals_asks_to_end(signal) && !guard.signal) {
			guard.signal = signal;
			guard.deadline = guard.may_finish ? clock_now() + FINISH_TIMEOUT : 0;
		}
	}
}

static void *watch_signals(void *unused)
{
	struct pollfd pending = { signals_fd(), POLLIN, 0 };

	pthread_setname_np(pthread_self(), "locktop-start");
	for (;;) {
		/* Read the flag first, so that no signal sent during the start is missed. */
		bool finished = guard.finished;

		handle_signals();
		if (clock_now() >= guard.deadline)
			break;
		if (finished)
			return unused;
		if (!guard.finished)
			poll(&pending, 1, clock_timeout(guard.deadline));
	}
	remove_new_files();
	signals_die(guard.signal);
}

int start_guard_begin(bool may_finish, struct error *error)
{
	int err;

	guard.may_finish = may_finish;
	err = pthread_create(&guard.thread, NULL, watch_signals, NULL);
	return err ? error_system(error, -err, "cannot start a thread") : 0;
}

static const char *path_if_absent(const char *path)
{
	struct stat status;

	return path && lstat(path, &status) && errno == ENOENT ? path : NULL;
}

void start_guard_before_opening(const char *output, const char *recording)
{
	pthread_mutex_lock(&guard.opening);
	guard.new_files[0] = path_if_absent(output);
	guard.new_files[1] = path_if_absent(recording);
}

void start_guard_after_opening(void)
{
	pthread_mutex_unlock(&guard.opening);
}

bool start_guard_end(void)
{
	guard.finished = true;
	/* This only wakes the thread. */
	pthread_kill(guard.thread, SIGWINCH);
	pthread_join(guard.thread, NULL);
	return guard.signal;
}
