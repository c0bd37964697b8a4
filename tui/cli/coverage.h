/* SPDX-License-Identifier: MIT */
/*
 * Describes the scope and the filters in words, for a reader who did not type the command line. The
 * text goes into the caller's buffer, and is not cleaned.
 */
#ifndef LOCKTOP_TUI_CLI_COVERAGE_H
#define LOCKTOP_TUI_CLI_COVERAGE_H

#include "tui/cli/options.h"
#include "tui/format/text.h"

/* Returns, for example, "Limited to CPU 0, 1; type mutex.", or "" if nothing is filtered. */
const char *coverage_of(char out[TEXT_MAX], const struct options *options,
			const struct machine *machine);

/* Returns only the sentence on the filters that a replayed recording was made with, or "". */
const char *coverage_of_recording(char *out, size_t size, const struct options *options,
				  const struct machine *machine);

/* Returns a sentence on the classes that are to be reported but were not traced, or "". */
const char *coverage_of_missing(char out[TEXT_MAX], const struct options *options,
				const struct machine *machine);

/* Sets machine->scope before a live run, for its reports and its recording. */
int coverage_describe_scope(struct machine *machine, const struct options *options);

#endif
