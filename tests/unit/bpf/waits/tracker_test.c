// SPDX-License-Identifier: MIT
/* Waits that stay open across samples, at times that the tests choose. */
#include "bpf/waits/stale.h"
#include "bpf/waits/tracker.h"
#include "model/base/clock.h"
#include "tests/unit/fake_kernel.h"
#include "tests/unit/fixture.h"

#define WAITER 100
#define HOLDER 200

/* Returns the state word of a new wait, which spins from its start if @spins. */
static uint64_t *open_wait(uint64_t start, bool spins)
{
	const struct slot slot = {
		.start = start,
		.spin = spins ? -start : 0,
		.labels = { .key = { .task = WAITER,
				     .type = TYPE_MUTEX,
				     .flags = spins ? 0 : WAIT_SLEPT },
			    .task.tid = WAITER },
	};

	return wait_maps_add_sleeper(&kernel.poller.maps,
				     slot_open_state(SOURCE_CONTENTION, WAITER, 0), &slot);
}

/* What a sample holds of the one wait. */
struct seen {
	struct tally tally;
	size_t open;
	uint64_t age, holder;
};

static struct seen sample_at(uint64_t now)
{
	struct seen seen = { 0 };
	struct sample *sample;

	assert_int_equal(tracker_scan(&kernel.poller.tracker, now), 0);
	stale_waits_drop(&kernel.poller.tracker, now);
	tracker_report(&kernel.poller.tracker, now);
	sample = builder_take(&kernel.poller.builder);
	array_for_each(entry, &sample->entries)
		tally_merge(&seen.tally, &entry->tally);
	array_for_each(wait, &sample->open)
		seen = (struct seen){ seen.tally, seen.open + 1, wait->age, wait->holder };
	sample_free(sample);
	return seen;
}

static void each_sample_gets_its_part_of_a_wait_and_the_last_one_counts_it(void **state UNUSED)
{
	uint64_t *word = open_wait(30, false);
	struct seen seen = sample_at(100);

	assert_true(seen.open == 1 && seen.age == 70 && seen.tally.time == 70 && !seen.tally.count);
	seen = sample_at(200);
	assert_true(seen.open == 1 && seen.age == 170 && seen.tally.time == 100 &&
		    !seen.tally.count);
	*word = 240;
	seen = sample_at(300);
	assert_true(!seen.open && seen.tally.time == 40 && seen.tally.count == 1 &&
		    seen.tally.max == 210);
	assert_int_equal(*word, SLOT_FREE);
}

static void a_wait_that_ends_after_the_interval_is_still_open_in_it(void **state UNUSED)
{
	struct seen seen;

	*open_wait(30, true) = 120;
	seen = sample_at(100);
	assert_true(seen.open == 1 && seen.tally.time == 70 && seen.tally.spin == 70);
	seen = sample_at(200);
	assert_true(seen.tally.count == 1 && seen.tally.time == 20 && seen.tally.spin == 20);
}

static void time_before_tracing_counts_in_the_length_but_not_in_the_total(void **state UNUSED)
{
	struct seen seen;

	kernel.poller.tracker.start = 1000;
	*open_wait(30, false) = 1050;
	seen = sample_at(1100);
	assert_true(seen.tally.time == 50 && seen.tally.max == 1020);
}

static void an_open_wait_shows_the_holder_of_the_moment_but_never_itself(void **state UNUSED)
{
	open_wait(30, false);
	kernel.holder = HOLDER;
	assert_int_equal(sample_at(100).holder, HOLDER);
	kernel.holder = WAITER;
	assert_int_equal(sample_at(200).holder, ID_NONE);
}

static void a_wait_is_dropped_once_two_checks_in_a_row_find_its_task_gone(void **state UNUSED)
{
	const struct task_snapshot task = { .id = WAITER, .label.tid = WAITER };

	assert_int_equal(array_push(&kernel.tasks, task), 0);
	open_wait(SECOND, false);
	for (uint64_t second = 2; second < 40; second++) {
		kernel.tasks.count = second != 3;
		assert_int_equal(sample_at(second * SECOND).open, 1);
	}
	kernel.tasks.count = 0;
	assert_int_equal(sample_at(60 * SECOND).open, 1);
	assert_int_equal(sample_at(61 * SECOND).open, 0);
	assert_int_equal(kernel.poller.tracker.abandoned, 1);
}

RUN_TESTS(WITH_FAKE_KERNEL(each_sample_gets_its_part_of_a_wait_and_the_last_one_counts_it),
	  WITH_FAKE_KERNEL(a_wait_that_ends_after_the_interval_is_still_open_in_it),
	  WITH_FAKE_KERNEL(time_before_tracing_counts_in_the_length_but_not_in_the_total),
	  WITH_FAKE_KERNEL(an_open_wait_shows_the_holder_of_the_moment_but_never_itself),
	  WITH_FAKE_KERNEL(a_wait_is_dropped_once_two_checks_in_a_row_find_its_task_gone))
