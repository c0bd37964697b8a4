/* SPDX-License-Identifier: MIT */
/*
 * The output formats that the user can choose, and how each affects the run. The code that writes
 * them is in tui/report/.
 */
#ifndef LOCKTOP_TUI_CLI_OUTPUT_FORMAT_H
#define LOCKTOP_TUI_CLI_OUTPUT_FORMAT_H

#include <stdbool.h>

enum output_format_id {
	OUTPUT_TEXT,
	OUTPUT_JSON,
	OUTPUT_CSV,
	OUTPUT_FOLDED,
	OUTPUT_HTML,
	OUTPUT_OPENMETRICS,
	OUTPUT_SEPARATED, /* chosen with -x; --format takes only the formats above */
	OUTPUT_FORMATS
};

/* How many reports a run writes in a format. */
enum cadence {
	CADENCE_APPEND,	    /* one for the run, or one after each interval */
	CADENCE_ONCE,	    /* always one for the run */
	CADENCE_ON_REQUEST, /* one for the run, unless -d asks for one after each interval */
	CADENCE_REPLACE,    /* as CADENCE_APPEND, but each report replaces the file atomically */
};

struct output_format {
	const char *name;
	enum cadence cadence;
	bool for_people;	/* the traced command's output may mix with the report */
	bool has_notes;		/* if false, the report's notes go to standard error */
	bool all_classes;	/* it shows every class by default, not just kernel locks */
	bool all_views;		/* it shows every view by default, not just the first */
	bool has_commands;	/* it shows the command lines of tasks */
	bool compares;		/* it can show the change since a baseline */
	bool one_view;		/* it cannot show more than one view */
	bool no_addresses;	/* it holds no kernel addresses, so anyone may read its file */
	unsigned int frequency; /* the default of --frequency */
};

extern const struct output_format output_formats[OUTPUT_FORMATS];

#endif
