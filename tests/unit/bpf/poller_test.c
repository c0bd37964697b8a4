// SPDX-License-Identifier: MIT
/* What the poller makes of tables and tasks that are made up. */
#include <errno.h>
#include <poll.h>

#include "bpf/waits/holder_stacks.h"
#include "bpf/waits/stale.h"
#include "model/base/clock.h"
#include "tests/unit/fake_kernel.h"
#include "tests/unit/fixture.h"

#define WAITER 100
#define HOLDER 200

static void add_task(uint32_t tid, uint32_t state)
{
	struct task_snapshot task = { .id = tid,
				      .label.tid = tid,
				      .thread = tid,
				      .state = state,
				      .in_scope = true,
				      .idle = 5 * SECOND,
				      .frame_count = 2,
				      .frames = { IN_MUTEX_LOCK, IN_PIPE_READ } };

	assert_int_equal(array_push(&kernel.tasks, task), 0);
}

static struct sample *last_sample(void)
{
	struct pollfd ready = { sample_queue_fd(kernel.poller.queue), POLLIN, 0 };

	kernel.poller.tracker.start = clock_now();
	kernel.poller.finishing = true;
	assert_int_equal(poller_start(&kernel.poller), 0);
	assert_int_equal(poll(&ready, 1, 60000), 1);
	return sample_queue_receive(kernel.poller.queue);
}

static void the_last_sample_has_a_table_that_a_slow_hook_kept_from_its_drain(void **state UNUSED)
{
	struct wait_maps *maps = &kernel.poller.maps;
	struct row_table *table = &maps->hooks[1].tables[0];
	struct sample *sample;

	table->overflowed = true;
	table->overflows[TYPE_SPINLOCK].tally = (struct tally){ .count = 3, .time = 30 };
	maps->hooks[1].sequence = 1;
	wait_maps_next_generation(maps);
	assert_int_equal(wait_maps_drain_rows(maps, NULL, NULL), 0);
	maps->hooks[1].sequence = 2;

	sample = last_sample();
	assert_int_equal(sample->entries.count, 1);
	assert_int_equal(sample->entries.items[0].tally.count, 3);
	sample_free(sample);
}

static void a_blocked_task_keeps_its_stack_through_a_long_interval(void **state UNUSED)
{
	struct poller *poller = &kernel.poller;
	struct machine machine = { 0 };
	struct sample *sample;
	uint64_t now;

	add_task(WAITER, TASK_UNINTERRUPTIBLE);
	assert_int_equal(preexisting_find(&poller->preexisting, &machine), 0);
	for (int drains = 0; drains < 8 * STACK_RESEND; drains++)
		assert_int_equal(poller_drain(poller, &now), 0);

	sample = last_sample();
	assert_int_equal(sample->open.count, 1);
	assert_non_null(
		name_table_find(&sample->names, NAME_STACK, sample->open.items[0].key.stack));
	sample_free(sample);
	machine_free(&machine);
}

static void a_kernel_that_cannot_iterate_one_task_never_passes_off_another(void **state UNUSED)
{
	struct machine machine = { 0 };
	struct task_snapshot task;

	kernel.iterator_ignores_tid = true;
	add_task(1, TASK_INTERRUPTIBLE);
	add_task(WAITER, TASK_UNINTERRUPTIBLE);
	assert_int_equal(task_iterator_one(&kernel.poller.tracer, WAITER, &task), -EOPNOTSUPP);
	assert_int_equal(preexisting_find(&kernel.poller.preexisting, &machine), 0);
	assert_int_equal(kernel.poller.preexisting.tasks.count, 1);
	assert_non_null(strstr(machine.features.items[0].text, "Linux 6.1"));
	machine_free(&machine);
}

static void a_holder_that_was_running_is_asked_for_its_stack_at_the_next_drain(void **state UNUSED)
{
	const struct slot slot = {
		.start = SECOND,
		.labels = { .key = { .task = WAITER,
				     .holder = HOLDER,
				     .type = TYPE_MUTEX,
				     .flags = WAIT_SLEPT },
			    .task.tid = WAITER,
			    .holder.tid = HOLDER },
	};
	struct tracker *tracker = &kernel.poller.tracker;
	const struct name *stack;

	add_task(HOLDER, 0);
	add_task(WAITER, TASK_UNINTERRUPTIBLE);
	kernel.holder = HOLDER;
	kernel.tasks.items[0].frame_count = 0;
	assert_non_null(wait_maps_add_sleeper(
		tracker->maps, slot_open_state(SOURCE_CONTENTION, WAITER, 0), &slot));
	assert_int_equal(tracker_scan(tracker, 9 * SECOND), 0);
	holder_stacks_take(tracker, 9 * SECOND);
	stale_waits_drop(tracker, 9 * SECOND);
	assert_int_equal(tracker->waits.items[0].slot.labels.key.holder_stack, ID_NONE);

	kernel.tasks.items[0].frame_count = 2;
	holder_stacks_take(tracker, 9 * SECOND + 100 * MILLISECOND);
	stack = stack_names_use(&tracker->builder->stacks,
				tracker->waits.items[0].slot.labels.key.holder_stack);
	assert_non_null(stack);
	/* The holder sleeps on another lock, whose code is left out. */
	assert_string_equal(stack->text, "pipe_read+0x10");
}

RUN_TESTS(WITH_FAKE_KERNEL(the_last_sample_has_a_table_that_a_slow_hook_kept_from_its_drain),
	  WITH_FAKE_KERNEL(a_blocked_task_keeps_its_stack_through_a_long_interval),
	  WITH_FAKE_KERNEL(a_kernel_that_cannot_iterate_one_task_never_passes_off_another),
	  WITH_FAKE_KERNEL(a_holder_that_was_running_is_asked_for_its_stack_at_the_next_drain))
