/* SPDX-License-Identifier: MIT */
/*
 * The clock that runs the holder sampler: one perf event, on one CPU at a time. The main thread
 * sets it first, and the poller's thread afterwards.
 */
#ifndef LOCKTOP_BPF_WAITS_HOLDER_CLOCK_H
#define LOCKTOP_BPF_WAITS_HOLDER_CLOCK_H

#include "bpf/kernel/tracer.h"

/* A prime, so that the ticks do not fall into step with the periods of cgroups' CPU limits. */
#define HOLDER_CLOCK_RATE 127

/* A zeroed clock is stopped. */
struct holder_clock {
	bool running;
	int fd, cpu;
};

/* Starts the clock on @cpu, or moves it there. After a failure it is stopped. */
int holder_clock_set(struct holder_clock *clock, const struct tracer *tracer, int cpu);
void holder_clock_stop(struct holder_clock *clock);

#endif
