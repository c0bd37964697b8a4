/* SPDX-License-Identifier: MIT */
/*
 * Samples what every CPU is running, for hotspots.
 */
#ifndef LOCKTOP_BPF_SAMPLE_CPU_PROFILER_H
#define LOCKTOP_BPF_SAMPLE_CPU_PROFILER_H

#include <linux/perf_event.h>

#include "bpf/sample/builder.h"

/* A zeroed one samples nothing. */
struct cpu_profiler {
	struct sample_builder *builder;
	struct perf_buffer *buffers;
	struct perf_event_attr event;
	int map_fd;
	uint64_t period;	/* the time that a sample stands for */
	uint64_t hotplug_steps; /* as of the opening of the buffers */
	uint64_t lost;
	hotspots found;
	int err;
};

/* Says in @machine how it went. A failure costs only the hotspots. */
void cpu_profiler_start(struct cpu_profiler *profiler, struct sample_builder *builder,
			unsigned int frequency, struct machine *machine);

/* Moves what has been sampled into the harvest, and follows the CPUs that come online. */
int cpu_profiler_drain(struct cpu_profiler *profiler);

void cpu_profiler_free(struct cpu_profiler *profiler);

#endif
