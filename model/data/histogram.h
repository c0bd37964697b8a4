/* SPDX-License-Identifier: MIT */
/*
 * A sparse histogram of wait lengths. A zeroed histogram is empty. It owns its bins, so it may be
 * moved but not copied. It is not locked, so one thread uses it at a time.
 */
#ifndef LOCKTOP_MODEL_DATA_HISTOGRAM_H
#define LOCKTOP_MODEL_DATA_HISTOGRAM_H

#include <stddef.h>
#include <stdint.h>

#include "model/data/histogram_bin.h"

struct bin {
	uint64_t bin : 8;
	uint64_t count : 56;
};

struct histogram {
	uint16_t count, capacity;
	union {
		struct bin one; /* most keys see a single length, and need no allocation */
		struct bin *many;
	};
};

/* The histogram's @count bins, by rising bin. */
static inline const struct bin *histogram_bins(const struct histogram *histogram)
{
	return histogram->capacity ? histogram->many : &histogram->one;
}

int histogram_add(struct histogram *histogram, unsigned int bin, uint64_t count);
/* Adds many bins at once, in any order. */
int histogram_add_bins(struct histogram *histogram, const struct bin *bins, size_t count);
int histogram_merge(struct histogram *into, const struct histogram *from);

/* The length that @percent of the waits do not exceed. The histogram must not be empty. */
uint64_t histogram_percentile(const struct histogram *histogram, unsigned int percent);

/* The length at a position on the bin scale: n is bin n's start, and n + 0.5 its middle. */
uint64_t histogram_length(double position);

/* The waits with lengths from @from up to @to. */
struct band {
	uint64_t from, to, count;
};

/* Divides the lengths that occur into up to @room bands of whole octaves. Returns how many. */
size_t histogram_bands(const struct histogram *histogram, struct band *bands, size_t room);

void histogram_free(struct histogram *histogram);

#endif
