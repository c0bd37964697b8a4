/* SPDX-License-Identifier: MIT */
/*
 * The command to trace. Its process is made first and held back, so that it inherits nothing of
 * ours and can be put in scope before it does anything.
 */
#ifndef LOCKTOP_TUI_RUN_COMMAND_H
#define LOCKTOP_TUI_RUN_COMMAND_H

#include <stdbool.h>
#include <sys/types.h>

#include "model/base/error.h"

/* A zeroed one has no process. */
struct command {
	pid_t pid;	  /* until it has been reaped */
	int gate;	  /* until it has been let go */
	int status;	  /* as an exit status, once it has ended */
	bool interrupted; /* the run was cut short by a signal, and did not end as planned */
};

/* With @divert, its standard output goes to standard error. */
int command_prepare(struct command *command, char **argv, bool divert, struct error *error);
void command_release(struct command *command);

/* Returns true once, when the command has ended. */
bool command_reap(struct command *command);

/* Asks a command that is still running to end, without waiting for that. */
void command_dismiss(struct command *command);

#endif
