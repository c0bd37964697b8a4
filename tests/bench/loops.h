/* SPDX-License-Identifier: MIT */
/*
 * What switching_bench times: tight loops that it runs itself, and counters that follow the
 * progress of other programs. To measure another, add an entry to the table in loops.c, a function
 * to workloads.sh, and a row to tables.txt. A failure ends the program.
 */
#ifndef TESTS_BENCH_LOOPS_H
#define TESTS_BENCH_LOOPS_H

#include <stdint.h>

struct loop;

/* @text is NAME[=ARGUMENT]. A tight loop runs on one CPU from now on. */
const struct loop *loop_start(char *text);

/* The operations that are done so far. */
uint64_t loop_progress(const struct loop *loop);

#endif
