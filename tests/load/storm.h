/* SPDX-License-Identifier: MIT */
/*
 * Storms: threads, each pinned to a CPU, that contend for one kernel lock as fast as they can.
 * The result is one line of JSON on standard output:
 *   {"event":"done","pid":N,"tids":[TID,...],"operations":N,"seconds":S,"per_second":N}
 */
#ifndef TESTS_LOAD_STORM_H
#define TESTS_LOAD_STORM_H

#include <stdbool.h>

/* The options of `lockload storm` describe these. */
struct storm_plan {
	const char *lock;
	const char *name;
	unsigned int threads;
	const char *file;     /* or NULL for one in memory */
	const char *progress; /* or NULL */
	double seconds;
	unsigned int target; /* the process that gets the signals, or 0 for our own */
	bool quiet;
};

/* Call it once in a process, on the main thread. */
void storm_run(const struct storm_plan *plan);

int storm_main(int argc, char **argv);

#endif
