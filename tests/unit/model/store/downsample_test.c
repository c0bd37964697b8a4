// SPDX-License-Identifier: MIT
/* What the merging of a whole run's intervals keeps apart. */
#include "tests/unit/fixture.h"

#define INTERVALS_MAX 8

static void add(struct store *store, unsigned int second, int64_t clock_step)
{
	struct sample *sample = fixture_sample(second);

	sample->wall += (uint64_t)clock_step * SECOND;
	assert_int_equal(store_add(store, sample), 0);
	assert_in_range(store->intervals.count, 1, INTERVALS_MAX);
}

static void open_store(struct store *store)
{
	store_init(store, STORE_LIMITS(0));
	store->limits.intervals = INTERVALS_MAX;
}

static bool has_border(const struct store *store, unsigned int second)
{
	array_for_each(interval, &store->intervals)
		if (interval->end == FIXTURE_START + second * SECOND)
			return true;
	return false;
}

static void a_gap_and_a_step_of_the_clock_outlast_merging(void **state UNUSED)
{
	struct store store;

	open_store(&store);
	for (unsigned int second = 0; second < 500; second++)
		if (second < 101 || second >= 104)
			add(&store, second, second < 303 ? 0 : -3600);
	assert_true(has_border(&store, 101));
	assert_true(has_border(&store, 303));
	store_free(&store);
}

static void more_gaps_and_steps_than_intervals_stay_within_the_limit(void **state UNUSED)
{
	struct store store;

	open_store(&store);
	for (unsigned int second = 0; second < 500; second += 5)
		add(&store, second, second % 2 ? 0 : -1000000000);
	assert_int_equal(store.intervals.items[0].start, FIXTURE_START);
	store_free(&store);
}

RUN_TESTS(cmocka_unit_test(a_gap_and_a_step_of_the_clock_outlast_merging),
	  cmocka_unit_test(more_gaps_and_steps_than_intervals_stay_within_the_limit))
