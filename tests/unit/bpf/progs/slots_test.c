// SPDX-License-Identifier: MIT
/*
 * The slot protocol, step by step. The BPF side is compiled for the host and works on the maps of a
 * fake kernel, so a test decides exactly how hooks and poller take turns.
 */
#include "tests/unit/fake_kernel.h"
#include "tests/unit/fixture.h"

/* These stand in for bpf/progs/kernel/common.h. */
#define LOCKTOP_BPF_PROGS_KERNEL_COMMON_H
#define SEC(name)
#define MAPPED_ARRAY(item) __typeof__(item *)
#define READ_ONCE(place) (place)
#define WRITE_ONCE(place, value) ((place) = (value))
#define likely(condition) (condition)
#define unlikely(condition) (condition)
#define barrier_var(variable)
#define within(index, size) ((uint64_t)(index) & ((size)-1))
#define array_at(map, index) ((uint32_t)(index) < length_of(map) ? *(map) + (index) : NULL)
#undef __noinline
#define __noinline

#define ROWS 16
#define PRIMARIES 512
#define SPARES 6

static uint32_t length_of(const void *map);

#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunknown-pragmas"
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wshadow"
/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "bpf/progs/core/rows.bpf.c"
#include "bpf/progs/core/slots.bpf.c"
/* NOLINTEND(bugprone-suspicious-include) */

const volatile struct bucket_counts bucket_counts = { FAKE_CPUS, PRIMARIES, SPARES };

#define THREAD 100
#define ADDRESS 0x1000

static uint32_t length_of(const void *map)
{
	return map == &buckets ? FAKE_CPUS + PRIMARIES + SPARES :
				 FAKE_CPUS * 2 * ROWS * (map == &rows ? 1 : LINKS_PER_ROW);
}

static int start(void **state)
{
	struct wait_maps *maps = &kernel.poller.maps;

	fake_kernel_start(state);
	assert_memory_equal(&maps->sizes.buckets, (void *)&bucket_counts, sizeof(bucket_counts));
	shared_state = *maps->shared;
	maps->shared = &shared_state;
	buckets = maps->buckets;
	rows = maps->rows;
	row_links = maps->links;
	return 0;
}

static uint64_t open_state(uint32_t thread)
{
	return slot_open_state(SOURCE_CONTENTION, thread, ADDRESS);
}

/* Returns the index of the slot, which stays busy until publish(). */
static int claim(uint32_t thread, uint64_t now)
{
	struct hook_state *hook = kernel.poller.maps.hooks;
	int index;

	hook->sequence += 2;
	hook->generation = shared_state.generation;
	index = slot_claim_for_thread(hook, thread);
	if (index != SLOT_NONE)
		slot_bucket_of(index)->slots[index % BUCKET_SLOTS] = (struct slot){
			.start = now,
			.generation = hook->generation,
			.labels.key = { .task = thread, .type = TYPE_MUTEX },
		};
	return index;
}

static void publish(int index, uint32_t thread)
{
	slot_bucket_of(index)->states[index % BUCKET_SLOTS] = open_state(thread);
}

static int begin(uint32_t thread, uint64_t now)
{
	int index = claim(thread, now);

	if (index != SLOT_NONE)
		publish(index, thread);
	return index;
}

static void end(uint32_t thread, uint64_t now)
{
	slot_end_for_thread(open_state(thread), now);
}

static void add_row(void *context UNUSED, const struct wait_labels *labels,
		    const struct sample_entry *waits, uint64_t weight)
{
	builder_add(&kernel.poller.builder, labels, waits, weight);
}

/* Collects the generation before the current one, as of @now. */
static void collect(uint64_t now)
{
	assert_int_equal(tracker_scan(&kernel.poller.tracker, now), 0);
	assert_int_equal(wait_maps_drain_rows(&kernel.poller.maps, add_row, NULL), 0);
}

static void drain(uint64_t now)
{
	wait_maps_next_generation(&kernel.poller.maps);
	collect(now);
}

static void assert_counted(uint64_t count, uint64_t time)
{
	struct tally total = { 0 };

	array_for_each(entry, &kernel.poller.builder.sample->entries)
		tally_merge(&total, &entry->tally);
	assert_int_equal(total.count, count);
	assert_int_equal(total.time, time);
}

static void a_hook_counts_the_ended_wait_whose_slot_it_takes(void **state UNUSED)
{
	int first = begin(THREAD, 10);

	end(THREAD, 30);
	assert_int_equal(begin(THREAD, 40), first);
	assert_int_equal(kernel.poller.maps.hooks->tables[0].rows, 1);
	end(THREAD, 45);
	drain(100);
	assert_counted(2, 25);
	drain(200);
	assert_counted(2, 25);
}

static void a_hook_leaves_a_wait_of_an_earlier_generation_to_the_poller(void **state UNUSED)
{
	int first = begin(THREAD, 10);

	end(THREAD, 30);
	wait_maps_next_generation(&kernel.poller.maps);
	assert_int_not_equal(begin(THREAD, 40), first);
	end(THREAD, 45);
	collect(100);
	assert_counted(1, 20);
	drain(200);
	assert_counted(2, 25);
}

static void a_busy_slot_is_neither_taken_nor_counted(void **state UNUSED)
{
	int busy = claim(THREAD, 10);

	assert_int_not_equal(claim(THREAD + PRIMARIES, 11), busy);
	drain(100);
	assert_counted(0, 0);
	publish(busy, THREAD);
	end(THREAD, 150);
	drain(200);
	assert_counted(1, 140);
}

static void an_end_finds_only_the_wait_of_its_own_thread_and_address(void **state UNUSED)
{
	int index = begin(THREAD, 10);

	end(THREAD + PRIMARIES, 20);
	slot_end_for_thread(slot_open_state(SOURCE_CONTENTION, THREAD, ADDRESS + 8), 20);
	assert_int_equal(slot_find_for_thread(open_state(THREAD)), index);
}

static void an_abandoned_wait_is_lost_once_and_never_counted(void **state UNUSED)
{
	struct slot_bucket *bucket = slot_bucket_of(begin(THREAD, 10));

	slot_abandon(kernel.poller.maps.hooks, bucket, 0, BUCKET_SLOTS);
	slot_abandon(kernel.poller.maps.hooks, bucket, 0, BUCKET_SLOTS);
	end(THREAD, 30);
	drain(100);
	assert_counted(0, 0);
	assert_int_equal(wait_maps_losses(&kernel.poller.maps).waits, 1);
}

static void spare_buckets_are_searched_only_while_they_hold_a_wait(void **state UNUSED)
{
	const uint32_t last = THREAD + BUCKET_SLOTS * PRIMARIES;

	for (uint32_t thread = THREAD; thread <= last; thread += PRIMARIES) {
		assert_false(slot_spares_in_use());
		assert_int_not_equal(begin(thread, 10), SLOT_NONE);
	}
	for (uint64_t now = 100; now < 1000; now += 100) {
		drain(now);
		assert_true(slot_spares_in_use());
	}
	end(last, 1010);
	drain(1100);
	drain(1200);
	assert_counted(1, 1000);
	assert_false(slot_spares_in_use());
}

static void any_order_of_hooks_and_drains_counts_each_wait_once(void **state UNUSED)
{
	uint64_t seed = 11, starts[40] = { 0 }, count = 0, time = 0, now = 1;
	bool collecting = false;

	for (; now < 20000; now++) {
		uint64_t pick = fixture_random(&seed, ARRAY_SIZE(starts) + 1);
		/* The threads share two primary buckets, and so overflow into spare ones. */
		uint32_t thread = (uint32_t)(THREAD + pick % 2 + pick / 2 * PRIMARIES);

		if (pick == ARRAY_SIZE(starts)) {
			if (collecting)
				collect(now);
			else
				wait_maps_next_generation(&kernel.poller.maps);
			collecting = !collecting;
		} else if (starts[pick]) {
			end(thread, now);
			count++;
			time += now - starts[pick];
			starts[pick] = 0;
		} else if (begin(thread, now) != SLOT_NONE) {
			starts[pick] = now;
		}
	}
	if (collecting)
		collect(now);
	drain(now);
	assert_true(count > 5000 && shared_state.spare_claims > 0);
	assert_counted(count, time);
}

static struct slot *spin_for_others(uint64_t now, uint64_t length, uint16_t stands_for)
{
	struct slot *slot = slot_by_index(begin(THREAD, now));

	slot->labels.key.flags = WAIT_SAMPLED;
	slot->stands_for = stands_for;
	end(THREAD, now + length);
	return slot;
}

/* A hook counts each wait but the last of a generation, which is left to the poller. */
static void a_sampled_spin_stands_for_others_unless_it_is_long(void **state UNUSED)
{
	spin_for_others(10, 20, 50);
	spin_for_others(100, SHORT_SPIN, 50);
	spin_for_others(SECOND, 30, 7);
	drain(2 * SECOND);
	assert_counted(50 + 1 + 7, 50 * 20 + SHORT_SPIN + 7 * 30);

	spin_for_others(3 * SECOND, SHORT_SPIN, 50);
	drain(4 * SECOND);
	assert_counted(50 + 1 + 7 + 1, 50 * 20 + SHORT_SPIN + 7 * 30 + SHORT_SPIN);
}

static void a_long_spin_that_was_noticed_late_stands_for_others(void **state UNUSED)
{
	spin_for_others(10, SHORT_SPIN, 20)->began_untimed = true;
	drain(SECOND);
	assert_counted(20, UINT64_C(20) * SHORT_SPIN);
}

static void keys_that_differ_only_in_fixed_ids_get_rows_of_their_own(void **state UNUSED)
{
	static const uint64_t ids[] = { ID_NONE, ID_OTHER, ID_IRQ, ID_SOFTIRQ, ID_READERS, 1 };
	struct idmap rows = { 0 };
	size_t keys = 1;

	/* The hooks never set the holder's stack, which is the last part. */
	for (size_t part = 0; part < KEY_PARTS - 1; part++)
		keys *= ARRAY_SIZE(ids);
	for (size_t number = 0; number < keys; number++) {
		struct wait_key key = { 0 };

		for (size_t part = 0, rest = number; rest; part++, rest /= ARRAY_SIZE(ids))
			key.parts[part] = ids[rest % ARRAY_SIZE(ids)];
		assert_int_equal(idmap_intern(&rows, row_id(&key, 0), number), number);
	}
	idmap_free(&rows);
}

#define WITH_HOOKS(test) cmocka_unit_test_setup_teardown(test, start, fake_kernel_stop)

RUN_TESTS(WITH_HOOKS(a_hook_counts_the_ended_wait_whose_slot_it_takes),
	  WITH_HOOKS(a_hook_leaves_a_wait_of_an_earlier_generation_to_the_poller),
	  WITH_HOOKS(a_busy_slot_is_neither_taken_nor_counted),
	  WITH_HOOKS(an_end_finds_only_the_wait_of_its_own_thread_and_address),
	  WITH_HOOKS(an_abandoned_wait_is_lost_once_and_never_counted),
	  WITH_HOOKS(spare_buckets_are_searched_only_while_they_hold_a_wait),
	  WITH_HOOKS(any_order_of_hooks_and_drains_counts_each_wait_once),
	  WITH_HOOKS(a_sampled_spin_stands_for_others_unless_it_is_long),
	  WITH_HOOKS(a_long_spin_that_was_noticed_late_stands_for_others),
	  cmocka_unit_test(keys_that_differ_only_in_fixed_ids_get_rows_of_their_own))
