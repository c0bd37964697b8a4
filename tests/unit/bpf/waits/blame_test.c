// SPDX-License-Identifier: MIT
/* Whom waits are blamed on, given ticks and releases at times that the tests choose. */
#include <unistd.h>

#include "bpf/waits/tracker.h"
#include "model/base/clock.h"
#include "tests/unit/fake_kernel.h"
#include "tests/unit/fixture.h"

#define MS MILLISECOND
#define LOCK_ADDRESS 0x1000

/* A task's id is also its pid, which no real process has. */
enum {
	WAITER = 1 << 23,
	NEIGHBOUR,
	ANN,
	BOB,
	HELPER
};

static struct wait_labels behind(uint64_t holder, uint8_t type)
{
	return (struct wait_labels){
		.key = { .task = WAITER, .holder = holder, .type = type, .flags = WAIT_SLEPT },
		.holder.pid = (uint32_t)holder,
		.lock.address = LOCK_ADDRESS,
	};
}

/* Returns the state word of a new wait. */
static uint64_t *open_wait(struct wait_labels labels, uint64_t start)
{
	return wait_maps_add_sleeper(&kernel.poller.maps,
				     slot_open_state(SOURCE_CONTENTION, WAITER, LOCK_ADDRESS),
				     &(struct slot){ .start = start, .labels = labels });
}

static void tick(uint64_t time, struct holder_observation seen)
{
	struct holder_tick found = { .time = time, .count = 1, .observations = { seen } };

	found.observations[0].waiter = seen.waiter ?: WAITER;
	found.observations[0].type = seen.type ?: TYPE_MUTEX;
	assert_int_equal(array_push(&kernel.poller.sampler.ticks, found), 0);
}

#define TICK(time, ...) tick(time, (struct holder_observation){ __VA_ARGS__ })

static void drain(uint64_t now)
{
	struct poller *poller = &kernel.poller;

	assert_int_equal(blame_read(&poller->tracker.blame, poller->sampler.ticks.items,
				    poller->sampler.ticks.count),
			 0);
	poller->sampler.ticks.count = 0;
	assert_int_equal(tracker_scan(&poller->tracker, now), 0);
}

/* Adds a row of @count waits of 1 ms, the longest of which ended at 50 ms. */
static void add_row(struct wait_labels labels, uint64_t count)
{
	struct sample_entry row = { labels.key,
				    { count, count * MS, MS, MS, count * MS, 0 },
				    .max_at = 50 * MS };

	histogram_add(&row.lengths, bin_of(MS), count);
	blame_add_waits(&kernel.poller.tracker.blame, &kernel.poller.builder, &labels, &row, 0);
}

/* What the sample has for @holder so far. ID_OTHER stands for all of them. */
static struct tally blamed(uint64_t holder)
{
	struct tally sum = { 0 };

	array_for_each(entry, &kernel.poller.builder.sample->entries)
		if (holder == ID_OTHER || entry->key.holder == holder)
			tally_merge(&sum, &entry->tally);
	return sum;
}

static void a_wait_is_shared_by_time_and_counted_for_its_longest_holder(void **state UNUSED)
{
	uint64_t *word = open_wait(behind(ANN, TYPE_MUTEX), 10 * MS);

	TICK(50 * MS, .holder = ANN);
	drain(100 * MS);
	TICK(140 * MS, .holder = ID_NONE);
	TICK(150 * MS, .holder = BOB, .waiter = NEIGHBOUR);
	drain(200 * MS);
	*word = 210 * MS;
	TICK(220 * MS, .holder = NEIGHBOUR);
	drain(300 * MS);
	assert_in_range(blamed(ANN).time, 132 * MS, 140 * MS);
	assert_int_equal(blamed(ANN).time + blamed(BOB).time, 200 * MS);
	assert_true(blamed(ANN).count == 1 && blamed(ANN).max == 200 * MS);
	assert_true(blamed(ID_OTHER).count == 1 && blamed(ID_OTHER).time == 200 * MS);
}

static void a_wait_that_began_in_a_hand_off_goes_to_the_next_holder(void **state UNUSED)
{
	*open_wait(behind(ID_NONE, TYPE_MUTEX), 10 * MS) = 60 * MS;
	TICK(5 * MS, .holder = ANN, .waiter = NEIGHBOUR);
	TICK(30 * MS, .holder = BOB);
	drain(100 * MS);
	assert_true(blamed(BOB).count == 1 && blamed(BOB).time == 50 * MS);
}

static void a_waiter_is_not_blamed_for_its_own_wait(void **state UNUSED)
{
	*open_wait(behind(ANN, TYPE_MUTEX), 10 * MS) = 60 * MS;
	TICK(30 * MS, .holder = WAITER, .waiter = NEIGHBOUR);
	drain(100 * MS);
	assert_int_equal(blamed(ANN).time, 50 * MS);
}

static void a_file_lock_in_the_way_of_another_request_is_not_blamed(void **state UNUSED)
{
	struct wait_labels labels = behind(ANN, TYPE_FLOCK_WRITE);

	*open_wait(labels, 10 * MS) = 60 * MS;
	TICK(30 * MS, .holder = BOB, .waiter = NEIGHBOUR, .type = TYPE_FLOCK_WRITE);
	drain(100 * MS);
	assert_int_equal(blamed(ANN).time, 50 * MS);
}

static void a_guessed_reader_that_the_first_tick_misses_gets_no_blame(void **state UNUSED)
{
	struct wait_labels labels = behind(ANN, TYPE_RWSEM_WRITE);

	labels.key.flags |= WAIT_UNCERTAIN;
	*open_wait(labels, 10 * MS) = 60 * MS;
	TICK(17 * MS, .holder = ID_READERS, .type = TYPE_RWSEM_WRITE);
	drain(100 * MS);
	assert_int_equal(blamed(ID_READERS).time, 50 * MS);
	assert_int_equal(kernel.poller.builder.sample->entries.items[0].key.flags, WAIT_SLEPT);
}

static void short_waits_are_divided_as_they_were_seen_and_stay_exact(void **state UNUSED)
{
	for (uint64_t at = 1; at <= 4; at++)
		TICK(at * 8 * MS, .holder = at == 2 ? BOB : ANN);
	drain(100 * MS);
	add_row(behind(ID_NONE, TYPE_MUTEX), 40);
	assert_true(blamed(ANN).count == 30 && blamed(BOB).count == 10);
	assert_true(blamed(ANN).time == 30 * MS && blamed(BOB).time == 10 * MS);
	assert_true(blamed(ID_OTHER).count == 40 && blamed(ID_OTHER).sum == 40 * MS);
}

static void short_waits_keep_a_holder_that_they_were_not_seen_to_leave(void **state UNUSED)
{
	/* One wait has a slot, and is followed by itself. The other had another first holder. */
	open_wait(behind(ANN, TYPE_MUTEX), 70 * MS);
	TICK(8 * MS, .holder = BOB, .first_holder = BOB);
	TICK(72 * MS, .holder = BOB, .first_holder = ANN, .start = 70 * MS);
	drain(100 * MS);
	add_row(behind(ANN, TYPE_MUTEX), 10);
	assert_int_equal(blamed(ANN).count, 10);
}

static void locktop_and_its_helpers_are_never_holders(void **state UNUSED)
{
	struct wait_labels own = behind(ANN, TYPE_MUTEX), reader = behind(HELPER, TYPE_RWSEM_WRITE);

	own.holder.pid = (uint32_t)getpid();
	reader.key.flags |= WAIT_UNCERTAIN;
	kernel.poller.builder.cgroups.helper.pid = HELPER;
	add_row(own, 3);
	add_row(reader, 5);
	open_wait(reader, 10 * MS);
	drain(100 * MS);
	tracker_report(&kernel.poller.tracker, 100 * MS);
	kernel.poller.builder.cgroups.helper.pid = 0;
	assert_true(blamed(ID_NONE).count == 3 && blamed(ID_READERS).count == 5);
	assert_true(!blamed(ANN).time && !blamed(HELPER).time);
	assert_int_equal(kernel.poller.builder.sample->open.items[0].key.holder, ID_READERS);
}

/* Begins a generation, in which @holder released the lock at @time. */
static void release(uint64_t holder, uint64_t time)
{
	static struct release_ring rings[FAKE_CPUS];
	struct sample_builder *builder = &kernel.poller.builder;

	builder->releases.rings = rings;
	builder->releases.stacks = &builder->stacks;
	rings[0].releases[rings[0].head++ % RELEASES_MAX] =
		(struct release){ .address = LOCK_ADDRESS,
				  .holder = holder,
				  .time = time,
				  .frame_count = 1,
				  .frames = { IN_PIPE_READ } };
	releases_read(&builder->releases, &kernel.poller.maps);
}

static void a_release_outside_a_wait_is_no_guess_for_it(void **state UNUSED)
{
	release(ANN, 20 * MS);
	add_row(behind(ID_NONE, TYPE_SPINLOCK), 1);
	add_row(behind(ID_NONE, TYPE_SPINLOCK), 100);
	assert_int_equal(blamed(ID_NONE).count, 101);
	release(BOB, 50 * MS - 1000);
	add_row(behind(ID_NONE, TYPE_SPINLOCK), 1);
	assert_int_equal(blamed(BOB).count, 1);
}

static void a_task_that_keeps_releasing_is_the_guess_in_a_storm(void **state UNUSED)
{
	release(ANN, 10 * MS);
	release(ANN, 20 * MS);
	add_row(behind(ID_NONE, TYPE_SPINLOCK), 100);
	assert_int_equal(blamed(ANN).count, 100);
}

static void a_release_gives_its_stack_only_to_the_same_holder(void **state UNUSED)
{
	release(ANN, 50 * MS - 1000);
	add_row(behind(ID_READERS, TYPE_RWSEM_WRITE), 1);
	add_row(behind(ID_NONE, TYPE_RWSEM_WRITE), 1);
	add_row(behind(BOB, TYPE_RWSEM_WRITE), 1);
	add_row(behind(ANN, TYPE_RWSEM_WRITE), 1);
	assert_int_equal(blamed(ANN).count, 1);
	array_for_each(entry, &kernel.poller.builder.sample->entries)
		assert_int_equal(entry->key.holder_stack != ID_NONE, entry->key.holder == ANN);
}

RUN_TESTS(WITH_FAKE_KERNEL(a_wait_is_shared_by_time_and_counted_for_its_longest_holder),
	  WITH_FAKE_KERNEL(a_wait_that_began_in_a_hand_off_goes_to_the_next_holder),
	  WITH_FAKE_KERNEL(a_waiter_is_not_blamed_for_its_own_wait),
	  WITH_FAKE_KERNEL(a_file_lock_in_the_way_of_another_request_is_not_blamed),
	  WITH_FAKE_KERNEL(a_guessed_reader_that_the_first_tick_misses_gets_no_blame),
	  WITH_FAKE_KERNEL(short_waits_are_divided_as_they_were_seen_and_stay_exact),
	  WITH_FAKE_KERNEL(short_waits_keep_a_holder_that_they_were_not_seen_to_leave),
	  WITH_FAKE_KERNEL(locktop_and_its_helpers_are_never_holders),
	  WITH_FAKE_KERNEL(a_release_outside_a_wait_is_no_guess_for_it),
	  WITH_FAKE_KERNEL(a_task_that_keeps_releasing_is_the_guess_in_a_storm),
	  WITH_FAKE_KERNEL(a_release_gives_its_stack_only_to_the_same_holder))
