/* SPDX-License-Identifier: MIT */
/*
 * What to trace, and how often to make a sample.
 */
#ifndef LOCKTOP_BPF_CORE_CONFIG_H
#define LOCKTOP_BPF_CORE_CONFIG_H

#include <sys/types.h>

#include "model/query/filter.h"

struct collector_config {
	uint64_t delay;		       /* between samples */
	uint64_t duration, iterations; /* tracing ends after either; 0 for no limit */

	class_set classes;
	const struct filter *filter; /* its types, CPUs, tasks and cgroups apply in the kernel */
	pid_t command;		     /* one more process for that filter, or 0 */

	unsigned int max_stack;
	unsigned int map_entries;  /* rows in each table; 0 to suit the machine */
	unsigned int max_sleepers; /* 0 for the default */
	unsigned int frequency;	   /* of the CPU profiler; 0 for none */
	double max_overhead;	   /* the percent of each CPU for timing spins; 0 for no limit */
	bool all_stacks, user_stacks;
	bool release_stacks;   /* also trace holders as they release locks, where the kernel can */
	bool cpu_counters;     /* count the time and cycles of the filter's cgroups on each CPU */
	bool without_commands; /* no output needs the command lines of tasks */
	bool early_sample;     /* cut the first interval short, so that a screen fills at once */
	const char *vmlinux, *kallsyms;
};

static inline bool config_selects_tasks(const struct collector_config *config)
{
	return config->command || config->filter->pids.count || config->filter->tids.count;
}

/* True if the kernel adds up the CPU time of the scope: the machine, some CPUs or some cgroups. */
static inline bool config_is_accounted_whole(const struct collector_config *config)
{
	return !config_selects_tasks(config) &&
	       !(config->filter->cpus.count && config->filter->cgroups.count);
}

#endif
