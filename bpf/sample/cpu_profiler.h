/* SPDX-License-Identifier: MIT */
/*
 * Takes the kernel stack of every CPU at a fixed rate, with perf events, and adds the stacks to the
 * current sample as hotspots. After the start it runs on the poller's thread.
 */
#ifndef LOCKTOP_BPF_SAMPLE_CPU_PROFILER_H
#define LOCKTOP_BPF_SAMPLE_CPU_PROFILER_H

#include <linux/perf_event.h>

#include "bpf/sample/builder.h"
#include "bpf/sample/spin_locator.h"

/* A zeroed profiler does nothing. */
struct cpu_profiler {
	struct sample_builder *builder;
	struct perf_buffer *buffers;
	struct perf_event_attr event;
	int map_fd;
	uint64_t period;	/* the CPU time that one stack stands for */
	uint64_t hotplug_steps; /* the count of hotplug steps when the buffers were opened */
	uint64_t lost;
	struct spin_locator spins;
	hotspots batch;
	int err;
};

/* Records the outcome in @machine. A failure costs only the hotspots. */
void cpu_profiler_start(struct cpu_profiler *profiler, struct sample_builder *builder,
			unsigned int frequency, struct machine *machine);

/* Moves the buffered stacks into the sample, and opens buffers for CPUs that have come online. */
int cpu_profiler_drain(struct cpu_profiler *profiler);

void cpu_profiler_free(struct cpu_profiler *profiler);

#endif
