/* SPDX-License-Identifier: MIT */
/*
 * Writes a report in an output format, on the main thread. Each format has a file in this folder.
 */
#ifndef LOCKTOP_TUI_REPORT_WRITERS_H
#define LOCKTOP_TUI_REPORT_WRITERS_H

#include "tui/report/report.h"

/* A writer prints to report->out, whose errors the caller checks. It returns 0 or -ENOMEM. */
typedef int report_writer(struct report *report);

report_writer write_text, write_json, write_csv, write_folded, write_html, write_openmetrics,
	write_separated;

/* Returns the writer of @format, which points into output_formats[]. */
static inline report_writer *writers_find(const struct output_format *format)
{
	static report_writer *const writers[OUTPUT_FORMATS] = {
		[OUTPUT_TEXT] = write_text,
		[OUTPUT_JSON] = write_json,
		[OUTPUT_CSV] = write_csv,
		[OUTPUT_FOLDED] = write_folded,
		[OUTPUT_HTML] = write_html,
		[OUTPUT_OPENMETRICS] = write_openmetrics,
		[OUTPUT_SEPARATED] = write_separated,
	};

	return writers[format - output_formats];
}

#endif
