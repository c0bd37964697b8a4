// SPDX-License-Identifier: MIT
#include "model/data/histogram.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static struct bin *bins_of(struct histogram *histogram)
{
	return histogram->capacity ? histogram->many : &histogram->one;
}

static int reserve(struct histogram *histogram, unsigned int count)
{
	uint16_t capacity = (uint16_t)(count + histogram->capacity / 2 + 1);
	struct bin *bins;

	if (count <= 1 || count <= histogram->capacity)
		return 0;
	/*
	 * Avoid realloc(), which would keep the bins in the malloc arena of the thread that built
	 * the sample, and slow that thread's allocations.
	 */
	bins = malloc(capacity * sizeof(*bins));
	if (!bins)
		return -ENOMEM;
	memcpy(bins, bins_of(histogram), histogram->count * sizeof(*bins));
	if (histogram->capacity)
		free(histogram->many);
	histogram->many = bins;
	histogram->capacity = capacity;
	return 0;
}

int histogram_add(struct histogram *histogram, unsigned int bin, uint64_t count)
{
	struct bin *bins = bins_of(histogram);
	size_t at = histogram->count;

	while (at && bins[at - 1].bin > bin)
		at--;
	if (at && bins[at - 1].bin == bin) {
		count += bins[--at].count;
	} else {
		if (reserve(histogram, histogram->count + 1U))
			return -ENOMEM;
		bins = bins_of(histogram);
		memmove(&bins[at + 1], &bins[at], (histogram->count++ - at) * sizeof(*bins));
	}
	bins[at] = (struct bin){ (uint8_t)bin, count & (UINT64_MAX >> 8) };
	return 0;
}

/* A dense histogram. A count is valid only if its bit is set, which saves clearing them all. */
struct dense {
	uint64_t counts[BINS], bits[BINS / 64];
	uint16_t used;
};

static void dense_add(struct dense *dense, const struct bin *bins, size_t count)
{
	for (const struct bin *bin = bins; bin < bins + count; bin++) {
		uint64_t *word = &dense->bits[bin->bin / 64], bit = UINT64_C(1) << bin->bin % 64;

		if (!(*word & bit)) {
			*word |= bit;
			dense->counts[bin->bin] = 0;
			dense->used++;
		}
		dense->counts[bin->bin] += bin->count;
	}
}

int histogram_add_bins(struct histogram *histogram, const struct bin *bins, size_t count)
{
	struct dense dense;
	struct bin *next;

	memset(dense.bits, 0, sizeof(dense.bits));
	dense.used = 0;
	dense_add(&dense, histogram_bins(histogram), histogram->count);
	dense_add(&dense, bins, count);
	if (reserve(histogram, dense.used))
		return -ENOMEM;
	histogram->count = dense.used;
	next = bins_of(histogram);
	for (unsigned int word = 0; word < BINS / 64; word++) {
		for (uint64_t bits = dense.bits[word]; bits; bits &= bits - 1) {
			uint8_t bin = (uint8_t)(word * 64 + (unsigned int)__builtin_ctzll(bits));

			*next++ = (struct bin){ bin, dense.counts[bin] & (UINT64_MAX >> 8) };
		}
	}
	return 0;
}

int histogram_merge(struct histogram *into, const struct histogram *from)
{
	const struct bin *bins = histogram_bins(from);

	return from->count == 1 ? histogram_add(into, bins->bin, bins->count) :
				  histogram_add_bins(into, bins, from->count);
}

/* The result is cached, since sorting by a percentile asks for it once for each row. */
static uint64_t middle_of(unsigned int bin)
{
	static _Thread_local uint64_t middles[BINS];

	return middles[bin] = middles[bin] ?: histogram_length(bin + 0.5);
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
	return middle_of(bins[at].bin);
}

uint64_t histogram_length(double position)
{
	double length = round(exp2(position / BINS_PER_OCTAVE));

	return length < 0x1p64 ? (uint64_t)length : UINT64_MAX;
}

size_t histogram_bands(const struct histogram *histogram, struct band *bands, size_t room)
{
	const struct bin *bins = histogram_bins(histogram);
	size_t first, octaves, stride, count;

	if (!histogram->count)
		return 0;
	first = bins[0].bin / BINS_PER_OCTAVE;
	octaves = bins[histogram->count - 1].bin / BINS_PER_OCTAVE - first + 1;
	stride = (octaves + room - 1) / room;
	count = (octaves + stride - 1) / stride;
	for (size_t at = 0; at < count; at++) {
		size_t end = first + (at + 1) * stride;

		bands[at] = (struct band){ UINT64_C(1) << (end - stride),
					   end < 64 ? UINT64_C(1) << end : UINT64_MAX, 0 };
	}
	for (const struct bin *bin = bins; bin < bins + histogram->count; bin++)
		bands[(bin->bin / BINS_PER_OCTAVE - first) / stride].count += bin->count;
	return count;
}

void histogram_free(struct histogram *histogram)
{
	if (histogram->capacity)
		free(histogram->many);
	*histogram = (struct histogram){ 0 };
}
