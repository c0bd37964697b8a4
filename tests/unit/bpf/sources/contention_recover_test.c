// SPDX-License-Identifier: MIT
/* Proving which lock a sleeping task waits for, from stacks and queues that are made up. */
#include "bpf/progs/locks/owner.h"
#include "bpf/sources/contention_recover.h"
#include "tests/unit/fake_kernel.h"
#include "tests/unit/fixture.h"

/* Offsets in a task, in a mutex, in a waiter's entry and in an rwbase_rt. */
#define STACK_POINTER 8
#define BLOCKED_ON 16
#define QUEUE_HEAD 16
#define ENTRY_TASK 16
#define INNER_MUTEX 8

#define LOCK(number) (FAKE_MEMORY + 4096 + UINT64_C(64) * (number))
#define TASK(number) (FAKE_MEMORY + 65536 + UINT64_C(64) * (number))
#define STACK(task) (FAKE_MEMORY + (1 << 18) + UINT64_C(4096) * (task))
#define ENTRY(task) (STACK(task) + 256)

static struct recovery *new_recovery(bool headless)
{
	struct recovery *recovery = malloc(sizeof(*recovery));

	assert_non_null(recovery);
	*recovery = (struct recovery){
		.tracer = &kernel.poller.tracer,
		.stack_pointer = STACK_POINTER,
		.kernel_text = IN_SCHEDULE,
		.queue_layouts[TYPE_MUTEX] = { true, headless, QUEUE_HEAD, ENTRY_TASK },
	};
	return recovery;
}

static void link_nodes(uint64_t node, uint64_t next)
{
	WORD_AT(node) = next;
	WORD_AT(next + 8) = node;
}

/* Puts the tasks in [@first, @last) to sleep on the mutex at @lock. */
static void queue_tasks(uint64_t lock, unsigned int first, unsigned int last, bool headless)
{
	uint64_t head = headless ? ENTRY(last - 1) : lock + QUEUE_HEAD, previous = head;

	WORD_AT(lock + QUEUE_HEAD) = ENTRY(first);
	for (unsigned int task = first; task < last; task++) {
		WORD_AT(TASK(task) + STACK_POINTER) = STACK(task);
		WORD_AT(STACK(task)) = IN_MUTEX_LOCK;
		WORD_AT(STACK(task) + 8) = lock;
		WORD_AT(ENTRY(task) + ENTRY_TASK) = TASK(task);
		link_nodes(previous, ENTRY(task));
		previous = ENTRY(task);
	}
	if (!headless)
		link_nodes(previous, head);
}

/* The lock of @type that @task is proven to wait for, or 0. */
static uint64_t proven_lock(struct recovery *recovery, unsigned int task, enum wait_type type)
{
	struct task_snapshot entry = { .address = TASK(task), .state = TASK_UNINTERRUPTIBLE };
	struct recovered_wait wait;

	return recovery_find_lock(recovery, &entry, &wait) && wait.type == type ? wait.lock : 0;
}

static void each_task_of_a_long_queue_costs_a_few_reads(void **state UNUSED)
{
	const unsigned int tasks = 900;

	for (int headless = 0; headless < 2; headless++) {
		struct recovery *recovery = new_recovery(headless);

		queue_tasks(LOCK(0), 0, tasks, headless);
		kernel.reads = 0;
		for (unsigned int task = 0; task < tasks; task++)
			assert_int_equal(proven_lock(recovery, task * 7 % tasks, TYPE_MUTEX),
					 LOCK(0));
		assert_in_range(kernel.reads, tasks, 16 * tasks);
		recovery_free(recovery);
	}
}

static void a_stale_address_of_another_busy_lock_is_not_taken(void **state UNUSED)
{
	for (int headless = 0; headless < 2; headless++) {
		struct recovery *recovery = new_recovery(headless);

		queue_tasks(LOCK(0), 0, 2, headless);
		queue_tasks(LOCK(1), 2, 4, headless);
		WORD_AT(STACK(0) + 16) = WORD_AT(STACK(1) + 8) = LOCK(1);
		assert_int_equal(proven_lock(recovery, 2, TYPE_MUTEX), LOCK(1));
		assert_int_equal(proven_lock(recovery, 0, TYPE_MUTEX), LOCK(0));
		assert_int_equal(proven_lock(recovery, 1, TYPE_MUTEX), 0);
		recovery_free(recovery);
	}
}

static void a_signed_return_address_is_recognised(void **state UNUSED)
{
	struct recovery *recovery = new_recovery(false);

	queue_tasks(LOCK(0), 0, 1, false);
	WORD_AT(STACK(0)) ^= UINT64_C(0x5a35) << 48;
	assert_int_equal(proven_lock(recovery, 0, TYPE_MUTEX), LOCK(0));
	recovery_free(recovery);
}

static void a_stale_readers_frame_does_not_turn_an_rt_mutex_into_an_rwsem(void **state UNUSED)
{
	struct recovery *recovery = new_recovery(false);

	recovery->blocked_on = BLOCKED_ON;
	recovery->inner_mutex = INNER_MUTEX;
	WORD_AT(TASK(0) + STACK_POINTER) = STACK(0);
	WORD_AT(TASK(0) + BLOCKED_ON) = ENTRY(0);
	WORD_AT(ENTRY(0)) = LOCK(0) + INNER_MUTEX;
	WORD_AT(STACK(0)) = IN_DOWN_READ;

	WORD_AT(LOCK(0)) = RWBASE_WRITER_BIAS;
	assert_int_equal(proven_lock(recovery, 0, TYPE_RWLOCK_RT_READ), LOCK(0));
	/* With the readers' bias in place, no reader would wait. */
	WORD_AT(LOCK(0)) = UINT64_C(1) << 31;
	assert_int_equal(proven_lock(recovery, 0, TYPE_RT_MUTEX), LOCK(0) + INNER_MUTEX);
	recovery_free(recovery);
}

static void only_a_lock_function_above_the_first_frame_may_be_a_lock_wait(void **state UNUSED)
{
	struct task_snapshot task = { .address = TASK(0),
				      .frame_count = 1,
				      .frames = { IN_PIPE_READ } };
	struct recovery *recovery = new_recovery(false);

	WORD_AT(TASK(0) + STACK_POINTER) = STACK(0);
	WORD_AT(STACK(0)) = IN_SCHEDULE;
	WORD_AT(STACK(0) + 16) = IN_PIPE_READ;
	WORD_AT(STACK(0) + 24) = IN_MUTEX_LOCK;
	assert_false(recovery_is_in_lock_code(recovery, &task));
	WORD_AT(STACK(0) + 8) = IN_MUTEX_LOCK;
	assert_true(recovery_is_in_lock_code(recovery, &task));
	recovery_free(recovery);
}

RUN_TESTS(WITH_FAKE_KERNEL(only_a_lock_function_above_the_first_frame_may_be_a_lock_wait),
	  WITH_FAKE_KERNEL(each_task_of_a_long_queue_costs_a_few_reads),
	  WITH_FAKE_KERNEL(a_stale_address_of_another_busy_lock_is_not_taken),
	  WITH_FAKE_KERNEL(a_signed_return_address_is_recognised),
	  WITH_FAKE_KERNEL(a_stale_readers_frame_does_not_turn_an_rt_mutex_into_an_rwsem))
