// SPDX-License-Identifier: MIT
#include "model/base/helper_process.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/base/clock.h"

#define PATIENCE_MS 100

int scout_start(struct scout *scout, void (*serve)(int fd, const void *context),
		const void *context)
{
	int ends[2], err;
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return -errno;
	pid = fork();
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		prctl(PR_SET_NAME, "locktop-names");
		dup2(ends[1], 0);
		closefrom(1);
		serve(0, context);
		_exit(0);
	}
	err = pid < 0 ? -errno : 0;
	close(ends[1]);
	if (err)
		close(ends[0]);
	else
		*scout = (struct scout){ .pid = pid, .fd = ends[0] };
	return err;
}

void scout_stop(struct scout *scout)
{
	struct pollfd hang_up = { .fd = scout->fd };

	if (!scout->pid)
		return;
	kill(scout->pid, SIGKILL);
	if (poll(&hang_up, 1, PATIENCE_MS) > 0)
		waitpid(scout->pid, NULL, 0);
	close(scout->fd);
	scout->pid = 0;
}

bool scout_ask(struct scout *scout, const void *request, size_t size)
{
	if (!scout->asked)
		scout->silent_since = clock_now();
	scout->asked = true;
	return scout->pid && send(scout->fd, request, size, MSG_DONTWAIT | MSG_NOSIGNAL) > 0;
}

size_t scout_receive(struct scout *scout, void *message, size_t size, uint64_t deadline)
{
	struct pollfd ready = { .fd = scout->fd, .events = POLLIN };
	ssize_t received;

	if (!scout->pid || (deadline && poll(&ready, 1, clock_timeout(deadline)) <= 0))
		return 0;
	received = recv(scout->fd, message, size, MSG_DONTWAIT);
	if (received <= 0)
		return 0;
	scout->silent_since = clock_now();
	scout->asked = false;
	return (size_t)received;
}

bool scout_has_died(const struct scout *scout)
{
	struct pollfd hang_up = { .fd = scout->fd };

	return scout->pid && poll(&hang_up, 1, 0) > 0;
}

uint64_t scout_silence(const struct scout *scout)
{
	struct pollfd unread = { .fd = scout->fd, .events = POLLIN };

	return poll(&unread, 1, 0) ? 0 : clock_now() - scout->silent_since;
}

uint64_t scout_cpu_time(const struct scout *scout)
{
	clockid_t clock;

	return scout->pid && !clock_getcpuclockid(scout->pid, &clock) ? clock_read(clock) : 0;
}
