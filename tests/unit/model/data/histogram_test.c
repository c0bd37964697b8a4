// SPDX-License-Identifier: MIT
/* The accuracy of percentiles, for random lengths from fixed seeds. */
#include <math.h>

#include "model/data/histogram_bin.h"
#include "tests/unit/fixture.h"

static int compare_lengths(const void *left, const void *right)
{
	return (*(const uint64_t *)left > *(const uint64_t *)right) -
	       (*(const uint64_t *)left < *(const uint64_t *)right);
}

static void percentiles_are_within_a_tenth(void **state UNUSED)
{
	for (uint64_t seed = 0, random = 0; seed < 200; seed++) {
		struct histogram histogram = { 0 };
		uint64_t lengths[300];

		for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
			lengths[i] = 50 + fixture_random(&random, UINT64_C(64) << fixture_random(
									  &random, 1 + seed % 34));
			assert_int_equal(histogram_add(&histogram, bin_of(lengths[i]), 1), 0);
		}
		qsort(lengths, ARRAY_SIZE(lengths), sizeof(*lengths), compare_lengths);
		assert_true(
			fabs((double)histogram_percentile(&histogram, 50) / (double)lengths[149] -
			     1) <= 0.1);
		assert_true(
			fabs((double)histogram_percentile(&histogram, 99) / (double)lengths[296] -
			     1) <= 0.1);
		histogram_free(&histogram);
	}
}

RUN_TESTS(cmocka_unit_test(percentiles_are_within_a_tenth))
