/* SPDX-License-Identifier: MIT */
/*
 * The tight loops that switching_bench times. To measure another, add an entry to the table in
 * loops.c and a row to tables.txt. A failure ends the program.
 */
#ifndef TESTS_BENCH_LOOPS_H
#define TESTS_BENCH_LOOPS_H

#include <stddef.h>

struct loop {
	const char *name;
	/* Called once. @device is a block device that may be read. */
	void (*prepare)(const char *device);
	void (*operate)(void);
};

extern const struct loop loops[];
extern const size_t loop_count;

#endif
