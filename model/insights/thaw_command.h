/* SPDX-License-Identifier: MIT */
/*
 * Makes the shell command that thaws a frozen file system. Any thread may use it.
 */
#ifndef LOCKTOP_MODEL_INSIGHTS_THAW_COMMAND_H
#define LOCKTOP_MODEL_INSIGHTS_THAW_COMMAND_H

#include <stdbool.h>

/* A sentence would cut a longer command short, and it might then name another file system. */
#define THAW_COMMAND_MAX 300

/*
 * @mount is the object of a FROZEN_FILE_SYSTEM. The command is printable ASCII, so that every
 * output shows it unchanged. Returns false if no path is certain to lead there, or if it is too
 * long.
 */
bool thaw_command(char command[THAW_COMMAND_MAX], const char *mount);

#endif
