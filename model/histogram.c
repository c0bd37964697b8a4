// SPDX-License-Identifier: MIT
#include "model/histogram.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static struct bin *bins_of(struct histogram *histogram)
{
	return histogram->capacity ? histogram->many : &histogram->one;
}

static int make_room(struct histogram *histogram)
{
	uint16_t capacity = histogram->capacity ? (uint16_t)(histogram->capacity * 2) : 4;
	struct bin *bins;

	if (!histogram->count || histogram->count < histogram->capacity)
		return 0;
	bins = reallocarray(histogram->capacity ? histogram->many : NULL, capacity, sizeof(*bins));
	if (!bins)
		return -ENOMEM;
	if (!histogram->capacity)
		bins[0] = histogram->one;
	histogram->many = bins;
	histogram->capacity = capacity;
	return 0;
}

int histogram_add(struct histogram *histogram, unsigned int bucket, uint64_t count)
{
	struct bin *bins = bins_of(histogram);
	size_t at = histogram->count;

	while (at && bins[at - 1].bucket > bucket)
		at--;
	if (at && bins[at - 1].bucket == bucket) {
		count += bins[--at].count;
	} else {
		if (make_room(histogram))
			return -ENOMEM;
		bins = bins_of(histogram);
		memmove(&bins[at + 1], &bins[at], (histogram->count++ - at) * sizeof(*bins));
	}
	bins[at] = (struct bin){ (uint8_t)bucket, count & (UINT64_MAX >> 8) };
	return 0;
}

int histogram_merge(struct histogram *into, const struct histogram *from)
{
	const struct bin *bins = histogram_bins(from);

	for (size_t i = 0; i < from->count; i++)
		if (histogram_add(into, bins[i].bucket, bins[i].count))
			return -ENOMEM;
	return 0;
}

uint64_t histogram_percentile(const struct histogram *histogram, unsigned int percent)
{
	const struct bin *bins = histogram_bins(histogram);
	uint64_t total = 0, seen = 0;
	size_t at;

	for (at = 0; at < histogram->count; at++)
		total += bins[at].count;
	for (at = 0; at + 1 < histogram->count; at++) {
		seen += bins[at].count;
		if (seen * 100 >= total * percent)
			break;
	}
	return histogram_length((double)bins[at].bucket + 0.5);
}

uint64_t histogram_length(double position)
{
	double length = round(exp2(position / BUCKETS_PER_OCTAVE));

	return length < 0x1p64 ? (uint64_t)length : UINT64_MAX;
}

size_t histogram_bands(const struct histogram *histogram, struct band *bands, size_t room)
{
	const struct bin *bins = histogram_bins(histogram);
	size_t first, octaves, stride, count;

	if (!histogram->count)
		return 0;
	first = bins[0].bucket / BUCKETS_PER_OCTAVE;
	octaves = bins[histogram->count - 1].bucket / BUCKETS_PER_OCTAVE - first + 1;
	stride = (octaves + room - 1) / room;
	count = (octaves + stride - 1) / stride;
	for (size_t at = 0; at < count; at++) {
		size_t end = first + (at + 1) * stride;

		bands[at] = (struct band){ UINT64_C(1) << (end - stride),
					   end < 64 ? UINT64_C(1) << end : UINT64_MAX, 0 };
	}
	for (const struct bin *bin = bins; bin < bins + histogram->count; bin++)
		bands[(bin->bucket / BUCKETS_PER_OCTAVE - first) / stride].count += bin->count;
	return count;
}

void histogram_free(struct histogram *histogram)
{
	if (histogram->capacity)
		free(histogram->many);
	*histogram = (struct histogram){ 0 };
}
