/* SPDX-License-Identifier: MIT */
/*
 * Reads a subcommand's options from a table, which also gives its --help. lockload is a test
 * tool, so bad usage ends the program here, with status 2.
 */
#ifndef TESTS_LOAD_FLAGS_H
#define TESTS_LOAD_FLAGS_H

#include <stdbool.h>

/* Exactly one of the pointers is set. A table ends with an empty entry. */
struct flag {
	const char *name;
	const char *help;
	bool *on;
	unsigned int *count;
	double *number;
	const char **text;
};

/* Returns the arguments that follow the options. */
char **flags_parse(int argc, char **argv, const struct flag *flags);

#endif
