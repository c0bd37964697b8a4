/* SPDX-License-Identifier: MIT */
/*
 * Made-up samples of a machine with 512 CPUs, and what the benchmark's programs share.
 */
#ifndef LOCKTOP_TESTS_BENCH_SYNTHETIC_H
#define LOCKTOP_TESTS_BENCH_SYNTHETIC_H

#include <err.h>

#include "model/store/store.h"

#define SYNTHETIC_CPUS 512

void synthetic_store(struct store *store, uint64_t horizon);
/*
 * A second, counted from 0, with @count keys from number @first on. Each key has a lock of its own,
 * and one of 20,000 tasks, 2,000 stacks and 1,000 cgroups. It has up to @most waits of any length.
 */
struct sample *synthetic_sample(unsigned int second, uint64_t first, size_t count,
				unsigned int most);

/* Ends the program unless @err is 0. */
static inline void bench_check(int err)
{
	if (err)
		errx(1, "a step failed with %d", err);
}

double bench_ms_since(uint64_t start);

#endif
