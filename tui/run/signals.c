// SPDX-License-Identifier: MIT
#include "tui/run/signals.h"

#include <errno.h>
#include <sys/signalfd.h>
#include <unistd.h>

static struct {
	int fd;
	bool asked_to_end, urgent;
} signals = { .fd = -1 };

static bool is_ignored(int signal)
{
	struct sigaction action;

	return !sigaction(signal, NULL, &action) && action.sa_handler == SIG_IGN;
}

int signals_open(bool screen, struct error *error)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	sigaddset(&set, SIGWINCH);
	/* The kernel queues a blocked signal even if it is ignored. */
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	if (screen || !is_ignored(SIGHUP))
		sigaddset(&set, SIGHUP);
	if (screen && !is_ignored(SIGTSTP))
		sigaddset(&set, SIGTSTP);
	if (screen)
		sigaddset(&set, SIGCONT);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	signals.fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	if (signals.fd < 0)
		return error_system(error, -errno, "cannot receive signals");
	sigprocmask(SIG_BLOCK, &set, NULL);
	return 0;
}

int signals_fd(void)
{
	return signals.fd;
}

int signals_next(void)
{
	struct signalfd_siginfo info;

	if (read(signals.fd, &info, sizeof(info)) != sizeof(info))
		return 0;
	if (signals_asks_to_end((int)info.ssi_signo)) {
		bool from_keyboard = info.ssi_signo == SIGINT && info.ssi_code == SI_KERNEL;

		signals.urgent = signals.asked_to_end || !from_keyboard;
		signals.asked_to_end = true;
	}
	return (int)info.ssi_signo;
}

bool signals_asks_to_end(int signal)
{
	return signal == SIGINT || signal == SIGTERM || signal == SIGHUP;
}

bool signals_are_urgent(void)
{
	return signals.urgent;
}

static void raise_unblocked(int signal)
{
	sigset_t set, before;

	sigemptyset(&set);
	sigaddset(&set, signal);
	raise(signal);
	pthread_sigmask(SIG_UNBLOCK, &set, &before);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void signals_suspend(void)
{
	raise_unblocked(SIGTSTP);
}

void signals_die(int number)
{
	signal(number, SIG_DFL);
	raise_unblocked(number);
	/* The first process of a PID namespace survives its own signals. */
	_exit(STATUS_SIGNALLED + number);
}
