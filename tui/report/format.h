/* SPDX-License-Identifier: MIT */
/*
 * The one table of output formats. Each has a file of its own in this folder.
 */
#ifndef LOCKTOP_TUI_REPORT_FORMAT_H
#define LOCKTOP_TUI_REPORT_FORMAT_H

#include "tui/report/report.h"

enum cadence {
	CADENCE_APPEND,	    /* one report, or one after another */
	CADENCE_ONCE,	    /* always one report, of the whole run */
	CADENCE_ON_REQUEST, /* the same, unless -d asks for one after another */
	CADENCE_REPLACE,    /* each replaces the file atomically */
};

struct format {
	const char *name;
	/* Writes to report->out, whose errors the caller checks. Returns 0 or -ENOMEM. */
	int (*write)(const struct report *report);
	enum cadence cadence;
	bool for_people;	/* a command's own output may mix with it */
	bool has_notes;		/* otherwise the report's notes go to standard error */
	bool all_views;		/* unless some are asked for */
	bool one_view;		/* at most */
	bool no_addresses;	/* of the kernel, so that anyone may read its file */
	unsigned int frequency; /* of samples for hotspots, unless one is asked for */
};

/* Ends with NULL. The first is the default. */
extern const struct format *const formats[];

extern const struct format format_text, format_json, format_csv, format_folded, format_html,
	format_openmetrics;
extern const struct format format_separated; /* -x, which --format does not name */

#endif
