// SPDX-License-Identifier: MIT
#include "model/base/radix_sort.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define DIGIT_BITS 10
#define DIGITS (1U << DIGIT_BITS)

static void sort_by_digit(const struct ranked *from, struct ranked *to, size_t count,
			  unsigned int shift)
{
	uint32_t next[DIGITS + 1] = { 0 };

	for (size_t i = 0; i < count; i++)
		next[(from[i].value >> shift) % DIGITS + 1]++;
	for (size_t digit = 1; digit < DIGITS; digit++)
		next[digit] += next[digit - 1];
	for (size_t i = 0; i < count; i++)
		to[next[(from[i].value >> shift) % DIGITS]++] = from[i];
}

int radix_sort(struct ranked *ranks, size_t count)
{
	struct ranked *spare, *sorted = ranks;
	uint64_t varying = 0;

	for (size_t i = 1; i < count; i++)
		varying |= ranks[i].value ^ ranks[0].value;
	if (!varying)
		return 0;
	spare = calloc(count, sizeof(*spare));
	if (!spare)
		return -ENOMEM;
	for (unsigned int shift = 0; shift < 64; shift += DIGIT_BITS) {
		struct ranked *to = sorted == ranks ? spare : ranks;

		if ((varying >> shift) % DIGITS) {
			sort_by_digit(sorted, to, count, shift);
			sorted = to;
		}
	}
	if (sorted != ranks)
		memcpy(ranks, sorted, count * sizeof(*ranks));
	free(spare);
	return 0;
}
