/* SPDX-License-Identifier: MIT */
/*
 * The clocks that the kernel keeps for a thread, in nanoseconds. Any thread of the process may read
 * them. A wait for a CPU, or a throttling, counts only once it is over.
 */
#ifndef TESTS_LOAD_CLOCKS_H
#define TESTS_LOAD_CLOCKS_H

#include <stdint.h>
#include <time.h>

struct clocks {
	clockid_t cpu;
	int schedstat, cpu_stat;
};

struct times {
	int64_t wall, cpu;
	int64_t queued; /* on a run queue. Older kernels include the throttled time */
	int64_t throttled;
};

/* Opens the calling thread's clocks. @limited is the directory of its CPU limit, or NULL. */
struct clocks clocks_open(const char *limited);

struct times clocks_read(const struct clocks *clocks);
struct times clocks_since(const struct clocks *clocks, struct times start);

#endif
