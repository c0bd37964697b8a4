/* SPDX-License-Identifier: MIT */
/*
 * The table of options, from which command_line.c makes both the parser and the help.
 */
#ifndef LOCKTOP_TUI_CLI_OPTION_TABLE_H
#define LOCKTOP_TUI_CLI_OPTION_TABLE_H

#include "tui/cli/options.h"
#include "tui/cli/values.h"

struct option_entry {
	char letter;	   /* or 0 */
	const char *name;  /* or NULL */
	const char *value; /* its name in the help, or NULL if the option takes none */
	const char *help;  /* in an entry without a name, the heading of a group */

	int (*apply)(struct options *options, const struct argument *argument,
		     const struct option_entry *entry);
	size_t operand; /* for apply(): an offset in the options, or a choice such as a view */
	unsigned int least, most; /* the range of a number */
	bool added_later; /* than the first release, whose options keep their abbreviations */
};

/* An option with this kind of value also takes the numbers after it, as in -p $(pidof nginx). */
#define OPTION_IDS "IDS"

#define OPTION_ENTRIES_MAX 64

/* The table ends with an entry whose help is NULL. */
extern const struct option_entry option_table[OPTION_ENTRIES_MAX];

#endif
