/* SPDX-License-Identifier: MIT */
/*
 * Waits of known number and length. In each round a holder stops with a lock held, the waiters
 * queue up one by one, and the holder is released a set time after the last of them is asleep. So
 * each waiter waits exactly once a round, and times its own system call.
 *
 * Progress goes to standard output, one JSON object a line, with times in nanoseconds:
 *   {"event":"ready","pid":N,"holder":TID,"waiters":[TID,...]}
 *   {"event":"blocked"}                    in each round, with --hold
 *   {"event":"done","count":N,"total":N,"max":N,"waiters":[{"tid":TID,"count":N,...},...]}
 */
#ifndef TESTS_LOAD_WAIT_H
#define TESTS_LOAD_WAIT_H

#include <stdbool.h>

/* The options of `lockload wait` describe these. */
struct wait_plan {
	const char *lock;
	const char *path;
	const char *name, *later_name, *holder_name;
	const char *waiter_cgroup, *holder_cgroup;
	const char *waiter_mounts;
	unsigned int waiters, threads, repeat;
	double ms, outlier_ms, gap_ms;
	bool gated, hold, distinct, lead, quiet;
};

extern const struct wait_plan wait_defaults;

/* Call it once in a process, on the main thread. */
void wait_run(const struct wait_plan *plan);

int wait_main(int argc, char **argv);

#endif
