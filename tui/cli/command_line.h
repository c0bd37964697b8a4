/* SPDX-License-Identifier: MIT */
/*
 * Parses and checks the command line, and prints the help. The options borrow their strings from
 * argv, whose lists are split in place.
 */
#ifndef LOCKTOP_TUI_CLI_COMMAND_LINE_H
#define LOCKTOP_TUI_CLI_COMMAND_LINE_H

#include <stdio.h>

#include "model/base/error.h"
#include "tui/cli/options.h"

/* Returns 0, or a negative errno value for bad usage. Free the options in either case. */
int command_line_parse(struct options *options, int argc, char **argv, struct error *error);

void command_line_print_help(FILE *out);

#endif
