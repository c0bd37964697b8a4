/* SPDX-License-Identifier: MIT */
/*
 * The command to trace. It is forked first, so that it inherits none of locktop's files or signal
 * settings. It then waits on a pipe, so that it is in scope before it executes. The main thread
 * makes all these calls.
 */
#ifndef LOCKTOP_TUI_RUN_COMMAND_H
#define LOCKTOP_TUI_RUN_COMMAND_H

#include <stdbool.h>
#include <sys/types.h>

#include "model/base/error.h"

/* A zeroed command has no process. */
struct command {
	pid_t pid;	  /* 0 once the process has been reaped */
	int start_pipe;	  /* 0 once the process has been released */
	int status;	  /* the exit status, once the process has ended */
	bool interrupted; /* a signal cut the run short */
};

/* Forks the process, which executes @argv only after command_release(). */
int command_prepare(struct command *command, char **argv, bool stdout_to_stderr,
		    struct error *error);
void command_release(struct command *command);

/* Returns true once, when the command has ended. */
bool command_reap(struct command *command);

/* Sends SIGTERM to a command that still runs, without waiting. An unreleased one never runs. */
void command_dismiss(struct command *command);

#endif
