// SPDX-License-Identifier: MIT
#include "tui/cli/options.h"

void options_free(struct options *options)
{
	filter_free(&options->filter);
}

bool options_scope_is_command(const struct options *options)
{
	return options->command && !options->whole_machine && !options->filter.pids.count &&
	       !options->filter.tids.count;
}
