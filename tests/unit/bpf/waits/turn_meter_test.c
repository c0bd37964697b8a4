// SPDX-License-Identifier: MIT
/* Turns, from the acquisitions that a hook counts in its entry to the sample. */
#include "bpf/waits/turn_meter.h"
#include "model/base/clock.h"
#include "tests/unit/fake_kernel.h"
#include "tests/unit/fixture.h"

#define LOCK 7

static struct turn_entry *claim(bool stealable)
{
	struct turn_entry *entry = &kernel.poller.tracer.programs->bss->turn_table[3];

	*entry = (struct turn_entry){ .key = 1, .lock = LOCK, .stealable = stealable };
	return entry;
}

/* A task gets the lock at @now, having waited @since then. */
static void acquire(struct turn_entry *entry, uint64_t since, uint64_t now)
{
	entry->waits += since < now;
	turn_entry_add(entry, 1, since, now);
}

static void drain(uint64_t now)
{
	assert_int_equal(turn_meter_read(&kernel.poller.turns, &kernel.poller.tracker, now), 0);
}

/* Ends an interval at @now, and checks the lock's turns in it. */
static void expect_turns(uint64_t now, uint64_t count, uint64_t time)
{
	struct sample *sample;

	drain(now);
	assert_int_equal(turn_meter_report(&kernel.poller.turns, kernel.poller.builder.sample), 0);
	sample = builder_take(&kernel.poller.builder);
	assert_int_equal(sample->turns.count, count != 0);
	array_for_each(turns, &sample->turns) {
		assert_int_equal(turns->lock, LOCK);
		assert_int_equal(turns->count, count);
		assert_int_equal(turns->time, time);
	}
	sample_free(sample);
}

static void find_holder(enum holder_state state, uint64_t time)
{
	const struct holder_sample seen = { .lock = LOCK, .time = time, .state = state };

	assert_int_equal(array_push(&kernel.poller.builder.sample->holders, seen), 0);
}

static void time_without_a_queue_is_no_turn(void **state UNUSED)
{
	struct turn_entry *entry = claim(false);

	acquire(entry, 50, 100);
	acquire(entry, 60, 200);
	acquire(entry, 900, 1000);
	acquire(entry, 950, 1100);
	expect_turns(1100, 2, 200);
	/* The one that has just released the lock asks again a moment later. */
	acquire(entry, 1110, 1200);
	expect_turns(1200, 1, 100);
}

static void turns_past_the_queue_count_once_a_waiter_has_sat_through_them(void **state UNUSED)
{
	struct turn_entry *entry = claim(false);

	acquire(entry, 50, 100);
	acquire(entry, 200, 200);
	acquire(entry, 300, 300);
	expect_turns(300, 0, 0);
	acquire(entry, 60, 400);
	expect_turns(400, 3, 300);
}

static void a_rare_queue_does_not_speak_for_the_lock(void **state UNUSED)
{
	struct turn_entry *entry = claim(false);

	for (uint64_t now = 100; now <= 1000; now += 100)
		acquire(entry, now - 1, now);
	acquire(entry, 1000, 9000);
	expect_turns(9000, 0, 0);
}

static void a_lock_has_no_turns_for_a_while_after_a_reader(void **state UNUSED)
{
	struct turn_entry *entry = claim(false);

	entry->spoiled = true;
	acquire(entry, 50, 100);
	acquire(entry, 50, 200);
	expect_turns(200, 0, 0);
	acquire(entry, 50, 300);
	expect_turns(SECOND, 0, 0);
	acquire(entry, 50, 400);
	expect_turns(10 * SECOND, 1, 100);
}

static void a_stealable_lock_has_turns_only_while_its_holders_sleep(void **state UNUSED)
{
	struct turn_entry *entry = claim(true);

	acquire(entry, 50, 100);
	acquire(entry, 50, 200);
	expect_turns(200, 0, 0);
	acquire(entry, 50, 300);
	find_holder(HOLDER_IO, 60);
	find_holder(HOLDER_RUNNING, 40);
	expect_turns(300, 0, 0);
	acquire(entry, 50, 400);
	find_holder(HOLDER_IO, 90);
	find_holder(HOLDER_RUNNING, 10);
	expect_turns(400, 1, 100);
}

static void one_drain_of_a_storm_stands_for_those_in_which_its_entry_rests(void **state UNUSED)
{
	struct turn_entry *entry = claim(false);
	int drains = 0;

	for (uint64_t now = 100; now <= 600100; now += 100)
		acquire(entry, 50, now);
	for (drain(0); entry->resting; drain(0))
		drains++;
	assert_int_equal(drains, 3);
	acquire(entry, 50, 900000);
	expect_turns(0, 24000, 2400000);
}

static void an_entry_is_freed_once_its_lock_has_no_waiter(void **state UNUSED)
{
	struct tracked_wait wait = { .slot.labels.key.lock = LOCK };
	struct turn_entry *entry = claim(false);

	acquire(entry, 50, 100);
	acquire(entry, 50, 200);
	assert_int_equal(array_push(&kernel.poller.tracker.waits, wait), 0);
	for (int drains = 0; drains < 20; drains++)
		drain(200);
	assert_int_equal(entry->key, 1);
	kernel.poller.tracker.waits.count = 0;
	for (int drains = 0; drains < 20; drains++)
		drain(200);
	assert_int_equal(entry->key, 0);
	expect_turns(200, 1, 100);

	entry->key = 2;
	acquire(entry, 50, 1000);
	acquire(entry, 50, 1010);
	expect_turns(1010, 1, 10);
}

RUN_TESTS(WITH_FAKE_KERNEL(time_without_a_queue_is_no_turn),
	  WITH_FAKE_KERNEL(turns_past_the_queue_count_once_a_waiter_has_sat_through_them),
	  WITH_FAKE_KERNEL(a_rare_queue_does_not_speak_for_the_lock),
	  WITH_FAKE_KERNEL(a_lock_has_no_turns_for_a_while_after_a_reader),
	  WITH_FAKE_KERNEL(a_stealable_lock_has_turns_only_while_its_holders_sleep),
	  WITH_FAKE_KERNEL(one_drain_of_a_storm_stands_for_those_in_which_its_entry_rests),
	  WITH_FAKE_KERNEL(an_entry_is_freed_once_its_lock_has_no_waiter))
