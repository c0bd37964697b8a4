// SPDX-License-Identifier: MIT
#include "model/base/helper_process.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/base/clock.h"

#define TIMEOUT_MS 100

int helper_process_start(struct helper_process *helper, void (*serve)(int fd, const void *context),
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
		*helper = (struct helper_process){ .pid = pid, .fd = ends[0] };
	return err;
}

void helper_process_stop(struct helper_process *helper)
{
	struct pollfd hang_up = { .fd = helper->fd };

	if (!helper->pid)
		return;
	kill(helper->pid, SIGKILL);
	if (poll(&hang_up, 1, TIMEOUT_MS) > 0)
		waitpid(helper->pid, NULL, 0);
	close(helper->fd);
	helper->pid = 0;
}

bool helper_process_ask(struct helper_process *helper, const void *request, size_t size)
{
	if (!helper->asked)
		helper->silent_since = clock_now();
	helper->asked = true;
	return helper->pid && send(helper->fd, request, size, MSG_DONTWAIT | MSG_NOSIGNAL) > 0;
}

size_t helper_process_receive(struct helper_process *helper, void *message, size_t size,
			      uint64_t deadline)
{
	struct pollfd ready = { .fd = helper->fd, .events = POLLIN };
	ssize_t received;

	if (!helper->pid || (deadline && poll(&ready, 1, clock_timeout(deadline)) <= 0))
		return 0;
	received = recv(helper->fd, message, size, MSG_DONTWAIT);
	if (received <= 0)
		return 0;
	helper->silent_since = clock_now();
	helper->asked = false;
	return (size_t)received;
}

void helper_process_reply(int fd, const void *message, const char *text)
{
	send(fd, message, (size_t)(text - (const char *)message) + strlen(text) + 1, MSG_NOSIGNAL);
}

bool helper_process_has_died(const struct helper_process *helper)
{
	struct pollfd hang_up = { .fd = helper->fd };

	return helper->pid && poll(&hang_up, 1, 0) > 0;
}

uint64_t helper_process_silence(const struct helper_process *helper)
{
	struct pollfd unread = { .fd = helper->fd, .events = POLLIN };

	return poll(&unread, 1, 0) ? 0 : clock_now() - helper->silent_since;
}

uint64_t helper_process_cpu_time(const struct helper_process *helper)
{
	clockid_t clock;

	return helper->pid && !clock_getcpuclockid(helper->pid, &clock) ? clock_read(clock) : 0;
}
