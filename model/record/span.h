/* SPDX-License-Identifier: MIT */
/*
 * Stretches of time on the wall clock, in nanoseconds since 1970, and their words in messages.
 */
#ifndef LOCKTOP_MODEL_RECORD_SPAN_H
#define LOCKTOP_MODEL_RECORD_SPAN_H

#include <sys/param.h>

#include "model/data/sample.h"

#define SPAN_TEXT_MAX 96

/* A start of 0 or an end of UINT64_MAX leaves that side open. */
struct span {
	uint64_t start, end;
};

#define SPAN_ALL ((struct span){ 0, UINT64_MAX })

static inline struct span span_of_period(const struct period *period)
{
	return (struct span){ period->wall - MIN(period->wall, period->end - period->start),
			      period->wall };
}

static inline uint64_t span_overlap(struct span a, struct span b)
{
	return time_increase(MAX(a.start, b.start), MIN(a.end, b.end));
}

/* How far the wall clock is ahead of the monotonic one. A step of the clock changes this. */
static inline uint64_t span_clock_offset(const struct period *period)
{
	return period->wall - period->end;
}

/* The size of the step between two such offsets, in either direction. */
static inline uint64_t span_clock_step(uint64_t before, uint64_t after)
{
	return MIN(after - before, before - after);
}

/* Returns a local time as --since takes it: "2026-12-25 03:10:00". */
const char *span_moment_text(char out[SPAN_TEXT_MAX], uint64_t wall);

/* Returns "from ... to ...", "since ..." or "before ...". */
const char *span_text(char out[SPAN_TEXT_MAX], struct span span);

#endif
