/* SPDX-License-Identifier: MIT */
/*
 * The clock that runs the holder sampler: one perf event, on one CPU at a time, and only while
 * there is waiting. The main thread starts it, and the poller's thread steers it afterwards. Times
 * are by the hooks' clock.
 */
#ifndef LOCKTOP_BPF_WAITS_HOLDER_CLOCK_H
#define LOCKTOP_BPF_WAITS_HOLDER_CLOCK_H

#include "bpf/kernel/tracer.h"

/*
 * The ticks must not fall into step with the periods of CPU limits, nor with time slices of 1 to
 * 10 ms. A prime is not enough: with HZ=250 two tasks alternate 125 times a second, and at 127
 * the same one is found running for a quarter of a second.
 */
#define HOLDER_CLOCK_RATE 137

/* A zeroed clock is stopped. */
struct holder_clock {
	const struct tracer *tracer;
	bool running;
	int fd, cpu;
	uint64_t set_at;	  /* when it came to that CPU */
	uint64_t busy_at, linger; /* it stops this long after it was last needed */
};

int holder_clock_start(struct holder_clock *clock, const struct tracer *tracer, uint64_t now);

/*
 * Starts, moves or stops the clock. @busy tells whether there was waiting since the last call, and
 * @cpu is where a tick would be most useful. After a failure, the next call tries again.
 */
int holder_clock_steer(struct holder_clock *clock, bool busy, int cpu, uint64_t now);

void holder_clock_stop(struct holder_clock *clock);

#endif
