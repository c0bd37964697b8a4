// SPDX-License-Identifier: MIT
#include "tui/screen/tty.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/param.h>
#include <termios.h>
#include <unistd.h>

#include "model/base/array.h"
#include "tui/run/printer.h"
#include "tui/run/signals.h"

/* Timeouts for sending the reset sequence to a stalled terminal. */
#define RETRY_MS 10
#define RESTART_AFTER_MS 200
#define DISCARD_AFTER_MS 500
#define GIVE_UP_AFTER_MS 1000

static struct {
	struct termios original;
	bool has_original;
	char reset[512];
	size_t reset_size;
	atomic_bool taken, dying;
} tty;

void tty_set_reset(const char *bytes, size_t size)
{
	tty.reset_size = MIN(size, sizeof(tty.reset));
	memcpy(tty.reset, bytes, tty.reset_size);
}

bool tty_in_background(void)
{
	pid_t foreground = tcgetpgrp(STDOUT_FILENO);

	return foreground > 0 && foreground != getpgrp();
}

void tty_take(void)
{
	struct termios modes;

	tty.has_original = tty.has_original || !tcgetattr(STDOUT_FILENO, &tty.original);
	modes = tty.original;
	modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO | ECHONL);
	modes.c_lflag |= ISIG;
	modes.c_iflag &= ~(tcflag_t)(ICRNL | INLCR | IGNCR);
	modes.c_oflag &= ~(tcflag_t)ONLCR;
	modes.c_cc[VMIN] = 1;
	modes.c_cc[VTIME] = 0;
	tty.taken = true;
	if (tty.has_original)
		tcsetattr(STDOUT_FILENO, TCSANOW, &modes);
}

bool tty_is_taken(void)
{
	return tty.taken;
}

/* The shell shares the descriptor's flags, so set O_NONBLOCK for this one write only. */
static ssize_t write_without_waiting(const char *bytes, size_t size)
{
	int flags = fcntl(STDOUT_FILENO, F_GETFL);
	ssize_t written;

	fcntl(STDOUT_FILENO, F_SETFL, flags | O_NONBLOCK);
	written = write(STDOUT_FILENO, bytes, size);
	if (written < 0)
		written = -errno;
	fcntl(STDOUT_FILENO, F_SETFL, flags);
	return written;
}

/*
 * Sends the reset sequence after the last frame. A stalled terminal is first restarted, and then
 * its pending output is discarded. Returns false if the sequence could still not be sent.
 */
static bool send_reset(bool foreground)
{
	size_t sent = 0;

	for (int waited = 0; waited <= GIVE_UP_AFTER_MS; waited += RETRY_MS) {
		ssize_t written = -EAGAIN;

		/* After a crash, the printer may never finish. */
		if (printer_is_idle() || (tty.dying && waited == GIVE_UP_AFTER_MS))
			written = write_without_waiting(tty.reset + sent, tty.reset_size - sent);
		sent += written > 0 ? (size_t)written : 0;
		if (sent == tty.reset_size || (written < 0 && written != -EAGAIN))
			return true;
		/* TCOON undoes a Ctrl-S only if TCOOFF came before it. */
		if (foreground && waited == RESTART_AFTER_MS) {
			tcflow(STDOUT_FILENO, TCOOFF);
			tcflow(STDOUT_FILENO, TCOON);
		} else if (foreground && waited >= DISCARD_AFTER_MS) {
			tcflush(STDOUT_FILENO, TCOFLUSH);
			sent = 0;
		}
		poll(NULL, 0, RETRY_MS);
	}
	return false;
}

/* In the background the modes are left alone, since the shell has already set its own. */
void tty_release(void)
{
	sigset_t stop, before;
	bool foreground;

	if (!tty.taken)
		return;
	sigemptyset(&stop);
	sigaddset(&stop, SIGTTOU);
	pthread_sigmask(SIG_BLOCK, &stop, &before);
	foreground = !tty_in_background();
	if (!send_reset(foreground) && !tty.dying)
		printer_add(tty.reset, tty.reset_size);
	if (foreground && tty.has_original)
		tcsetattr(STDOUT_FILENO, TCSANOW, &tty.original);
	/* While another thread handles a crash, keep the main thread from taking the terminal. */
	tty.taken = tty.dying;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void release_and_die(int signal)
{
	tty.dying = true;
	tty_release();
	signals_die(signal);
}

static bool is_fatal(int signal)
{
	static const int others[] = {
		SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH
	};

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (signal == others[i])
			return false;
	return true;
}

void tty_catch_fatal_signals(void)
{
	/* The handler needs a stack of its own if the main thread's has overflowed. */
	static char stack[64 << 10];
	const struct sigaction action = { .sa_handler = release_and_die, .sa_flags = SA_ONSTACK };
	struct sigaction before;
	stack_t current;

	if (!sigaltstack(NULL, &current) && current.ss_flags & SS_DISABLE)
		sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	for (int signal = 1; signal <= SIGRTMAX; signal++)
		if (is_fatal(signal) && !sigaction(signal, NULL, &before) &&
		    before.sa_handler == SIG_DFL)
			sigaction(signal, &action, NULL);
}
