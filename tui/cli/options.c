// SPDX-License-Identifier: MIT
#include "tui/cli/options.h"

void options_free(struct options *options)
{
	filter_free(&options->filter);
}

bool options_have_view(const struct options *options, enum view_id view)
{
	for (size_t i = 0; i < options->view_count; i++)
		if (options->views[i] == view)
			return true;
	return false;
}

bool options_scope_is_command(const struct options *options)
{
	return options->command && !options->whole_machine && !options->filter.pids.count &&
	       !options->filter.tids.count;
}
