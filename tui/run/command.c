// SPDX-License-Identifier: MIT
#include "tui/run/command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tui/format/text.h"
#include "tui/run/signals.h"

#define STATUS_CANNOT_RUN 127

static void __attribute__((noreturn)) run(int gate, char **argv, bool divert)
{
	char go;

	if (read(gate, &go, 1) != 1)
		_exit(STATUS_CANNOT_RUN);
	if (divert)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	execvp(argv[0], argv);
	text_complain("cannot run %s: %s", argv[0], strerror(errno));
	_exit(STATUS_CANNOT_RUN);
}

int command_prepare(struct command *command, char **argv, bool divert, struct error *error)
{
	/* Were it ignored, the kernel would throw the command's status away. */
	sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
	int gate[2];
	pid_t pid = pipe2(gate, O_CLOEXEC) ? -1 : fork();

	if (pid < 0)
		return error_system(error, -errno, "cannot start %s", argv[0]);
	if (!pid) {
		signal(SIGCHLD, on_child);
		close(gate[1]);
		run(gate[0], argv, divert);
	}
	close(gate[0]);
	*command = (struct command){ .pid = pid, .gate = gate[1] };
	return 0;
}

void command_release(struct command *command)
{
	if (!command->gate)
		return;
	/* This fails only if the process is gone, which SIGCHLD tells. */
	(void)!write(command->gate, "", 1);
	close(command->gate);
	command->gate = 0;
}

bool command_reap(struct command *command)
{
	int status;

	if (!command->pid || waitpid(command->pid, &status, WNOHANG) != command->pid)
		return false;
	command->pid = 0;
	command->status =
		WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNALLED + WTERMSIG(status);
	return true;
}

void command_dismiss(struct command *command)
{
	if (command->gate)
		close(command->gate);
	if (command->pid && command->gate) {
		waitpid(command->pid, NULL, 0);
	} else if (command->pid && !command_reap(command)) {
		kill(command->pid, SIGTERM);
		command->status = command->interrupted ? STATUS_SIGNALLED + SIGTERM : 0;
	}
	command->pid = command->gate = 0;
}
