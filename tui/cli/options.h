/* SPDX-License-Identifier: MIT */
/*
 * The command line, parsed and checked. Options borrow their text from argv, whose lists are
 * split in place.
 */
#ifndef LOCKTOP_TUI_CLI_OPTIONS_H
#define LOCKTOP_TUI_CLI_OPTIONS_H

#include "tui/cli/output_format.h"
#include "tui/format/views.h"

#define DELAY_MIN (100 * MILLISECOND)
#define DELAY_MAX (3600 * SECOND)
#define DURATION_MIN (10 * MILLISECOND)
#define DURATION_MAX (SECOND * 3600 * 24 * 366)

enum action {
	ACTION_RUN,
	ACTION_CHECK,
	ACTION_HELP,
	ACTION_VERSION,
};

struct options {
	enum action action;
	char **command; /* or NULL */

	/* When. */
	uint64_t delay;
	bool delay_given;
	uint64_t duration;	 /* 0 for no limit */
	unsigned int iterations; /* 0 for no limit */
	bool each_interval; /* a report for every interval, rather than one for the whole run */

	/* What to collect. */
	struct filter filter;
	bool whole_machine; /* also with a command */
	unsigned int max_stack;
	unsigned int map_entries;  /* 0 to suit the machine */
	unsigned int max_sleepers; /* 0 for the default */
	bool all_stacks, user_stacks;
	bool release_stacks; /* trace holders as they let go */
	const char *vmlinux, *kallsyms;
	unsigned int frequency; /* of samples of what the CPUs run, or 0 */
	bool frequency_given;
	const char *replay; /* the recording to read instead, or NULL */

	/* What to show. */
	enum view_id views[VIEWS]; /* at least one */
	size_t view_count;
	enum column_id sort;
	enum column_id fields[COLUMNS]; /* ends with COLUMN_END, at once for the default */
	enum grouping split;
	unsigned int entries; /* 0 for all */
	bool stacks, quiet;

	/* Where. */
	bool batch;
	const struct output_format *format;
	const char *separator; /* of -x */
	const char *output;
	const char *record;
	bool data_on_stdout; /* which a command's own output must keep out of */
	bool silent;	     /* there is neither a screen nor a report, only the recording */
};

void options_free(struct options *options);

/* Whether only the command and its descendants are traced. */
bool options_scope_is_command(const struct options *options);

#endif
