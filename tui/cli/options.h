/* SPDX-License-Identifier: MIT */
/*
 * What the command line asks for, as command_line_parse() fills it in. The strings belong to argv.
 * Only the main thread changes the options.
 */
#ifndef LOCKTOP_TUI_CLI_OPTIONS_H
#define LOCKTOP_TUI_CLI_OPTIONS_H

#include "model/record/folder_config.h"
#include "tui/cli/output_format.h"
#include "tui/cli/when.h"
#include "tui/format/views.h"

#define DELAY_MIN (100 * MILLISECOND)
#define DELAY_MAX (3600 * SECOND)
#define DURATION_MIN (10 * MILLISECOND)
#define DURATION_MAX (SECOND * 3600 * 24 * 366)
#define SEGMENT_MIN SECOND
#define SEGMENT_MAX (SECOND * 3600 * 24)
#define SEGMENT_DEFAULT (600 * SECOND)
#define KEEP_TIME_MAX (10 * DURATION_MAX)
#define KEEP_BYTES_MIN (UINT64_C(16) << 10)

enum action {
	ACTION_RUN,
	ACTION_CHECK,
	ACTION_HELP,
	ACTION_VERSION,
};

struct options {
	enum action action;
	bool debug;
	char **command; /* or NULL */

	/* When. */
	uint64_t delay;
	bool delay_given;
	uint64_t duration;	 /* 0 for no limit */
	unsigned int iterations; /* 0 for no limit */
	bool each_interval; /* a report for every interval, rather than one for the whole run */

	/* What to collect. */
	class_set traced_classes; /* those that are shown or recorded */
	struct filter filter;
	size_t pids_given;  /* how many of the filter's pids were not found by name */
	bool whole_machine; /* trace all processes, even with a command */
	unsigned int max_stack;
	unsigned int map_entries;  /* 0 to suit the machine */
	unsigned int max_sleepers; /* 0 for the default */
	double max_overhead;	   /* in percent; 0 for no limit */
	bool all_stacks, user_stacks;
	bool release_stacks; /* take holders' stacks as they release a lock */
	const char *vmlinux, *kallsyms;
	unsigned int frequency; /* of CPU stack samples in Hz, or 0 */
	bool frequency_given;
	const char *replay; /* the recording to read instead, or NULL */
	struct when since, until;

	/* What to show. */
	const char *baseline; /* the recording to compare with, or NULL */
	class_set classes;
	bool classes_given;	   /* by --class */
	enum view_id views[VIEWS]; /* at least one */
	size_t view_count;
	bool views_given;
	enum column_id sort;
	enum column_id fields[COLUMNS]; /* ends with COLUMN_END; empty for the default */
	enum grouping split;
	unsigned int entries; /* 0 for all */
	bool stacks;	      /* print call stacks */
	bool quiet;

	/* Where. */
	bool batch;
	const struct output_format *format;
	const char *separator; /* the value of -x, or NULL */
	const char *output;
	const char *record;
	bool record_is_folder;
	struct folder_config folder;
	bool data_on_stdout; /* so the command's output goes to standard error */
	bool silent;	     /* there is neither a screen nor a report, only the recording */
};

static inline void options_free(struct options *options)
{
	filter_free(&options->filter);
}

static inline bool options_have_view(const struct options *options, enum view_id view)
{
	for (size_t i = 0; i < options->view_count; i++)
		if (options->views[i] == view)
			return true;
	return false;
}

/* True if the classes are the user's choice, by --class or through -Y, and not a default. */
static inline bool options_choose_classes(const struct options *options)
{
	return options->classes_given || options->filter.types;
}

/* Returns true if only the command and its descendants are traced. */
static inline bool options_scope_is_command(const struct options *options)
{
	return options->command && !options->whole_machine && !filter_names_tasks(&options->filter);
}

#endif
