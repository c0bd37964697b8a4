/* SPDX-License-Identifier: MIT */
/*
 * Time, in nanoseconds throughout. The monotonic clock is the one that BPF programs read.
 */
#ifndef LOCKTOP_MODEL_BASE_CLOCK_H
#define LOCKTOP_MODEL_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)

static inline uint64_t clock_read(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

static inline uint64_t clock_now(void)
{
	return clock_read(CLOCK_MONOTONIC);
}

/* The time between two ticks of the kernel's timer, at which the coarse clocks advance. */
static inline uint64_t clock_jiffy_length(void)
{
	struct timespec length;

	clock_getres(CLOCK_MONOTONIC_COARSE, &length);
	return (uint64_t)length.tv_nsec;
}

static inline struct timespec clock_timespec(uint64_t ns)
{
	return (struct timespec){ (time_t)(ns / SECOND), (long)(ns % SECOND) };
}

/* The milliseconds left until @deadline, as a timeout for poll(). */
static inline int clock_timeout(uint64_t deadline)
{
	uint64_t now = clock_now();
	uint64_t left = deadline > now ? (deadline - now - 1) / MILLISECOND + 1 : 0;

	return left > INT32_MAX ? INT32_MAX : (int)left;
}

#endif
