// SPDX-License-Identifier: MIT
#include "model/insights/monitors.h"

#include "model/base/array.h"
#include "model/base/str.h"

/*
 * A stack may be cut short, so the page walks' callbacks are listed too. The first entry that
 * matches any frame wins, since smaps calls the code of maps.
 */
static const struct monitor monitors[] = {
	{ "/proc/PID/smaps_rollup", { "show_smaps_rollup" }, false },
	{ "/proc/PID/smaps", { "show_smap" }, false },
	{ "/proc/PID/smaps or smaps_rollup", { "smap_gather_stats", "smaps_" }, false },
	{ "/proc/PID/numa_maps", { "show_numa_map", "gather_pte_stats" }, false },
	{ "/proc/PID/maps", { "show_map" }, false },
	{ "/proc/PID/pagemap", { "pagemap_", "do_pagemap_" }, false },
	{ "/proc/PID/cmdline", { "proc_pid_cmdline_read" }, false },
	{ "/proc/PID/environ", { "environ_read" }, false },
	{ "/proc/PID/clear_refs", { "clear_refs_" }, true },
};

static bool has_frame(const char *frames, const char *prefix)
{
	while (frames && !str_has_prefix(frames, prefix)) {
		frames = strchr(frames, '\n');
		frames = frames ? frames + 1 : NULL;
	}
	return frames;
}

const struct monitor *monitor_of_stack(const char *frames)
{
	for (const struct monitor *monitor = monitors; monitor < monitors + ARRAY_SIZE(monitors);
	     monitor++)
		for (size_t i = 0; i < ARRAY_SIZE(monitor->functions) && monitor->functions[i]; i++)
			if (has_frame(frames, monitor->functions[i]))
				return monitor;
	return NULL;
}
