// SPDX-License-Identifier: MIT
/*
 * Which moments of a history count as spikes.
 */
#include "model/query/spikes.h"
#include "tests/unit/fixture.h"

/* Each character is a second: a digit is the number of waiting tasks, and a blank is a gap. */
static struct spikes spikes_of(const char *history)
{
	struct spikes spikes;
	struct store store;

	fixture_store(&store);
	for (unsigned int second = 0; history[second]; second++) {
		unsigned int tasks = (unsigned int)(history[second] - '0');
		struct sample *sample;

		if (history[second] == ' ')
			continue;
		sample = fixture_sample(second);
		if (tasks)
			fixture_fill(sample, FIXTURE_WAITS({ .length = SECOND, .count = tasks }));
		assert_int_equal(store_add(&store, sample), 0);
	}
	assert_int_equal(spikes_find(&spikes, &store, NULL, 0), 0);
	store_free(&store);
	return spikes;
}

static uint64_t end_of(unsigned int second)
{
	return FIXTURE_START + (second + 1) * SECOND;
}

static void a_ragged_stall_is_one_spike_at_its_peak(void **state UNUSED)
{
	struct spikes spikes = spikes_of("111141914111111113");

	assert_int_equal(spikes.count, 2);
	assert_int_equal(spikes.items[0].end, end_of(6));
	assert_float_equal(spikes.items[0].waiters, 9, 0);
	assert_int_equal(spikes.items[1].end, end_of(17));
}

static void a_gap_ends_a_spike(void **state UNUSED)
{
	assert_int_equal(spikes_of("00005  50000").count, 2);
}

static void steady_waiting_has_only_a_busiest_moment(void **state UNUSED)
{
	struct spikes spikes = spikes_of("45546545");

	assert_int_equal(spikes.count, 0);
	assert_int_equal(spikes.busiest.end, end_of(4));
	assert_int_equal(spikes_of("000").busiest.end, 0);
	assert_int_equal(spikes_of("").count, 0);
}

static void of_too_many_the_highest_stay_in_order(void **state UNUSED)
{
	char history[8 * SPIKES_MAX + 1], *end = history;
	struct spikes spikes;

	for (int i = 0; i < SPIKES_MAX; i++)
		end = stpcpy(end, "10007000");
	spikes = spikes_of(history);
	assert_int_equal(spikes.total, 2 * SPIKES_MAX);
	assert_int_equal(spikes.count, SPIKES_MAX);
	for (unsigned int i = 0; i < SPIKES_MAX; i++)
		assert_int_equal(spikes.items[i].end, end_of(8 * i + 4));
}

RUN_TESTS(cmocka_unit_test(a_ragged_stall_is_one_spike_at_its_peak),
	  cmocka_unit_test(a_gap_ends_a_spike),
	  cmocka_unit_test(steady_waiting_has_only_a_busiest_moment),
	  cmocka_unit_test(of_too_many_the_highest_stay_in_order))
