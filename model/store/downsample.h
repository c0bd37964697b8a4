/* SPDX-License-Identifier: MIT */
/*
 * Keeps a store's intervals within its limits by merging neighbours. Only store.c calls this.
 */
#ifndef LOCKTOP_MODEL_STORE_DOWNSAMPLE_H
#define LOCKTOP_MODEL_STORE_DOWNSAMPLE_H

#include "model/store/interval.h"

/* A zeroed downsampler is ready for an empty history. */
struct downsampler {
	size_t size;	     /* the sum of interval_size() over all intervals */
	uint64_t resolution; /* neighbours merge while together they last no longer than this */
	/* For each key, the index of its entry in the interval that starts at indexed_start. */
	ARRAY(uint32_t) entry_of_key;
	uint64_t indexed_start;
};

/* Must be called once after each new interval. The windows that end at @pin stay as they are. */
int downsample(struct downsampler *state, interval_array *intervals,
	       const struct store_limits *limits, uint64_t pin);

/* Must be called after anything else has changed the entries of @intervals. */
void downsample_recount(struct downsampler *state, const interval_array *intervals);

void downsample_free(struct downsampler *state);

#endif
