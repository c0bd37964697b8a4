/* SPDX-License-Identifier: MIT */
/*
 * Tells a reader who did not type the command line which waits the figures cover.
 */
#ifndef LOCKTOP_TUI_COVERAGE_H
#define LOCKTOP_TUI_COVERAGE_H

#include "tui/options.h"
#include "tui/text.h"

/* As in "Limited to CPU 0, 1; type mutex.", or empty for all of the machine's waits. */
const char *coverage_of(char out[TEXT_MAX], const struct options *options,
			const struct machine *machine);

#endif
