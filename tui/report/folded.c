// SPDX-License-Identifier: MIT
/*
 * Writes folded stacks for flamegraph.pl and speedscope: a line for each call path, with its
 * waiting time in nanoseconds.
 */
#include <inttypes.h>

#include "tui/report/flame.h"
#include "tui/report/writers.h"

int write_folded(struct report *report)
{
	bool estimated = false;
	flame_paths paths = { 0 };
	int err = flame_build(&paths, &report->selection, report->options->views[0]);

	array_for_each(path, &paths) {
		fprintf(report->out, "%s %" PRIu64 "\n", path->frames, path->time);
		estimated |= path->estimated;
	}
	if (estimated && !report->options->quiet && !report_is_sampled(report))
		text_complain(
			"the paths of frequent %s are estimated from a sample; --all-stacks makes them exact",
			report_estimated_noun(report));
	flame_free(&paths);
	return err;
}
