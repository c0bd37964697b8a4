/* SPDX-License-Identifier: MIT */
/*
 * The tight loops that switching_bench times. To measure another, add an entry to the table in
 * loops.c, its name to a part of the benchmark, and a row to tables.txt.
 * A failure ends the program.
 */
#ifndef TESTS_BENCH_LOOPS_H
#define TESTS_BENCH_LOOPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct loop {
	const char *name;
	void (*prepare)(const char *argument); /* called once, unless it is NULL */
	void (*operate)(void);
	uint64_t (*progress)(
		void); /* instead, the operations that another program has done so far */
	bool warms_up; /* a tracer first has to learn the loop's stacks, which is not timed */
};

extern const struct loop loops[];
extern const size_t loop_count;

#endif
