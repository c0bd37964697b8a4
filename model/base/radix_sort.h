/* SPDX-License-Identifier: MIT */
/*
 * A stable sort by one number, in linear time. qsort() alone would use up the time that a key
 * press may take on a table of 100,000 rows.
 */
#ifndef LOCKTOP_MODEL_BASE_RADIX_SORT_H
#define LOCKTOP_MODEL_BASE_RADIX_SORT_H

#include <stddef.h>
#include <stdint.h>

struct ranked {
	uint64_t value;
	uint32_t item;
};

/* Sorts by rising value. Returns 0 or -ENOMEM. */
int radix_sort(struct ranked *ranks, size_t count);

#endif
