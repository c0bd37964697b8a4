/* SPDX-License-Identifier: MIT */
/*
 * The one table of options, which feeds the parser and the help. Private to tui/cli/options.c.
 */
#ifndef LOCKTOP_TUI_CLI_OPTION_TABLE_H
#define LOCKTOP_TUI_CLI_OPTION_TABLE_H

#include "tui/cli/options.h"
#include "tui/cli/values.h"

struct option_entry {
	char letter;	   /* or 0 */
	const char *name;  /* or NULL */
	const char *value; /* what the help calls it, or NULL if the option takes none */
	const char *help;  /* with neither a letter nor a name, the heading of a group */

	int (*apply)(struct options *options, const struct argument *argument,
		     const struct option_entry *entry);
	size_t which; /* for apply(): an offset in the options, or a choice such as a view */
	unsigned int least, most; /* the range of a number */
};

/* A value of this name goes on through the numbers that follow it, as in -p $(pidof nginx). */
#define OPTION_IDS "IDS"

#define OPTION_ENTRIES_MAX 64

/* Ends with an entry that has no help. */
extern const struct option_entry option_table[OPTION_ENTRIES_MAX];

#endif
