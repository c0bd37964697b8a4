/* SPDX-License-Identifier: MIT */
/*
 * The bounds on the memory of a store.
 */
#ifndef LOCKTOP_MODEL_STORE_LIMITS_H
#define LOCKTOP_MODEL_STORE_LIMITS_H

#include "model/base/clock.h"
#include "model/data/sample.h"

/* The longest window that does not reach back to the start of the run. */
#define STORE_WINDOW_MAX (60 * SECOND)

struct store_limits {
	size_t keys;	/* exceeded only by a sample that alone has over three quarters as many */
	size_t entries; /* in all intervals, counted by interval_size() */
	size_t intervals;
	/* Intervals older than this merge into the first. With 0, all intervals merge evenly. */
	uint64_t horizon;
};

#define STORE_LIMITS(horizon_ns) \
	((struct store_limits){ SAMPLE_KEYS_MAX, 524288, 8192, horizon_ns })

#endif
