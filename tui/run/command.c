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

static void __attribute__((noreturn))
exec_when_released(int start_pipe, char **argv, bool stdout_to_stderr)
{
	char go;

	if (read(start_pipe, &go, 1) != 1)
		_exit(STATUS_CANNOT_RUN);
	if (stdout_to_stderr)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	execvp(argv[0], argv);
	text_complain("cannot run %s: %s", argv[0], strerror(errno));
	_exit(STATUS_CANNOT_RUN);
}

int command_prepare(struct command *command, char **argv, bool stdout_to_stderr,
		    struct error *error)
{
	/* If SIGCHLD were ignored, the kernel would discard the command's exit status. */
	sighandler_t sigchld_handler = signal(SIGCHLD, SIG_DFL);
	int start_pipe[2];
	pid_t pid = pipe2(start_pipe, O_CLOEXEC) ? -1 : fork();

	if (pid < 0)
		return error_system(error, -errno, "cannot start %s", argv[0]);
	if (!pid) {
		signal(SIGCHLD, sigchld_handler);
		close(start_pipe[1]);
		exec_when_released(start_pipe[0], argv, stdout_to_stderr);
	}
	close(start_pipe[0]);
	*command = (struct command){ .pid = pid, .start_pipe = start_pipe[1] };
	return 0;
}

void command_release(struct command *command)
{
	if (!command->start_pipe)
		return;
	/* The write fails only if the process has died, which SIGCHLD then reports. */
	(void)!write(command->start_pipe, "", 1);
	close(command->start_pipe);
	command->start_pipe = 0;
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
	if (command->start_pipe)
		close(command->start_pipe);
	if (command->pid && command->start_pipe) {
		waitpid(command->pid, NULL, 0);
	} else if (command->pid && !command_reap(command)) {
		kill(command->pid, SIGTERM);
		command->status = command->interrupted ? STATUS_SIGNALLED + SIGTERM : 0;
	}
	command->pid = command->start_pipe = 0;
}
