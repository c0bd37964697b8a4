/* SPDX-License-Identifier: MIT */
/*
 * A process's command line as one string. Reading it can block for ever, so only a helper process
 * does.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_COMMAND_LINE_H
#define LOCKTOP_MODEL_PROGRAMS_COMMAND_LINE_H

#include "model/data/name.h"

/* Returns the length, which is 0 during an exec, or a negative errno as process_open() does. */
int command_line_read(uint32_t pid, char text[NAME_COMMAND_MAX]);

/* Joins @size bytes of @arguments, which each end in a NUL, and returns the length. */
int command_line_join(const char *arguments, size_t size, char text[NAME_COMMAND_MAX]);

#endif
