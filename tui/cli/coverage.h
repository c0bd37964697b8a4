/* SPDX-License-Identifier: MIT */
/*
 * Tells a reader who did not type the command line which waits the figures cover.
 */
#ifndef LOCKTOP_TUI_CLI_COVERAGE_H
#define LOCKTOP_TUI_CLI_COVERAGE_H

#include "tui/cli/options.h"
#include "tui/format/text.h"

/* As in "Limited to CPU 0, 1; type mutex.", or empty for all of the machine's waits. */
const char *coverage_of(char out[TEXT_MAX], const struct options *options,
			const struct machine *machine);

/* Just the sentence on what a replayed recording was limited to, or empty. */
const char *coverage_of_recording(char *out, size_t size, const struct options *options,
				  const struct machine *machine);

/* Sets the scope of a machine that is about to be traced, for reports and recordings. */
int coverage_describe_scope(struct machine *machine, const struct options *options);

#endif
