// SPDX-License-Identifier: MIT
/*
 * The points of graphs: averages, peaks, gaps and the time of day.
 */
#include "model/query/timeline.h"
#include "tests/unit/fixture.h"

static struct store store;
static struct timeline_point points[TIMELINE_POINTS_MAX];

/* Adds the seconds from @first up to @end, in each of which @tasks wait throughout. */
static void add_seconds(unsigned int first, unsigned int end, unsigned int tasks)
{
	if (!first)
		fixture_store(&store);
	for (unsigned int second = first; second < end; second++) {
		struct sample *sample = fixture_sample(second);

		fixture_fill(sample, FIXTURE_WAITS({ .length = SECOND, .count = tasks }));
		assert_int_equal(store_add(&store, sample), 0);
	}
}

static void measure(size_t count)
{
	struct timeline timeline =
		timeline_covering(FIXTURE_START, store_newest(&store)->end, 0, count);

	timeline_measure(&timeline, &store, NULL, 0, points);
}

static void a_short_spike_keeps_its_height_in_a_long_point(void **state UNUSED)
{
	add_seconds(0, 19, 1);
	add_seconds(19, 20, 41);
	add_seconds(20, 40, 1);
	measure(4);
	assert_float_equal(points[1].average, 5, 0.01);
	assert_float_equal(points[1].peak, 41, 0.01);
	assert_int_equal(points[1].peak_end, FIXTURE_START + 20 * SECOND);
	assert_float_equal(points[2].peak, 1, 0.01);
	store_free(&store);
}

static void a_gap_has_no_value_and_lowers_no_average(void **state UNUSED)
{
	add_seconds(0, 15, 2);
	add_seconds(30, 40, 2);
	measure(4);
	assert_float_equal(points[1].average, 2, 0.01);
	assert_float_equal(points[2].average, -1, 0);
	assert_float_equal(points[2].peak, -1, 0);
	assert_false(points[1].hides_gap || points[2].hides_gap);
	store_free(&store);
}

static void a_gap_within_one_point_is_marked(void **state UNUSED)
{
	add_seconds(0, 13, 2);
	add_seconds(15, 40, 2);
	measure(4);
	for (size_t at = 0; at < 4; at++)
		assert_int_equal(points[at].hides_gap, at == 1);
	store_free(&store);
}

static void the_time_of_day_follows_a_step_of_the_clock(void **state UNUSED)
{
	add_seconds(0, 3, 1);
	store_newest(&store)->wall -= 3600 * SECOND;
	assert_int_equal(timeline_wall(&store, FIXTURE_START - SECOND), FIXTURE_WALL - SECOND);
	assert_int_equal(timeline_wall(&store, FIXTURE_START + 2 * SECOND),
			 FIXTURE_WALL + 2 * SECOND);
	assert_int_equal(timeline_wall(&store, FIXTURE_START + 3 * SECOND),
			 FIXTURE_WALL - 3597 * SECOND);
	store_free(&store);
}

RUN_TESTS(cmocka_unit_test(a_short_spike_keeps_its_height_in_a_long_point),
	  cmocka_unit_test(a_gap_has_no_value_and_lowers_no_average),
	  cmocka_unit_test(a_gap_within_one_point_is_marked),
	  cmocka_unit_test(the_time_of_day_follows_a_step_of_the_clock))
