// SPDX-License-Identifier: MIT
/* Waits that begin and end inside another wait. */
#include <linux/delay.h>
#include <linux/mutex.h>
#include <linux/preempt.h>
#include <linux/smp.h>

#include "scene.h"

/* Keeps a spinlock for HOLD_MS from the moment when the next part begins its second wait. */
static void hold_for_second_wait(struct part *me)
{
	while (smp_load_acquire(&me[1].wait_count) < 2)
		cpu_relax();
	keep_running(HOLD_MS);
}

/* A task that wakes from its sleep on a mutex spins on an unrelated lock before it returns. */
static DEFINE_MUTEX(nested_outer_lock);
static DEFINE_RAW_SPINLOCK(nested_inner_lock);
static struct part *sleeper;

static noinline void wait_nested_inner(struct preempt_notifier *notifier, int cpu)
{
	if (!raw_spin_is_locked(&nested_inner_lock))
		return;
	TIMED(sleeper, nested_inner_lock, raw_spin_lock(&nested_inner_lock));
	raw_spin_unlock(&nested_inner_lock);
}

static void ignore_switch(struct preempt_notifier *notifier, struct task_struct *next)
{
}

static noinline void wait_nested_outer(struct part *me)
{
	static struct preempt_ops hooks = { wait_nested_inner, ignore_switch };
	struct preempt_notifier notifier;

	sleeper = me;
	part_watch_switches(&notifier, &hooks);
	part_await(&me[-1], HOLDING);
	TIMED(me, nested_outer_lock, mutex_lock(&nested_outer_lock));
	mutex_unlock(&nested_outer_lock);
	part_unwatch_switches(&notifier);
}

static noinline void hold_nested(struct part *me)
{
	mutex_lock(&nested_outer_lock);
	hold_asleep(me);
	lock_crowded(&nested_inner_lock);
	mutex_unlock(&nested_outer_lock);
	hold_for_second_wait(me);
	unlock_crowded(&nested_inner_lock);
}

/* An interrupt waits for a spinlock on a CPU whose task is spinning on a mutex. */
static DEFINE_MUTEX(interrupted_lock);
static DEFINE_RAW_SPINLOCK(interrupting_lock);

static noinline void wait_interrupting(void *part)
{
	TIMED(part, interrupting_lock, raw_spin_lock(&interrupting_lock));
	raw_spin_unlock(&interrupting_lock);
}

static void interrupt_waiter(struct part *me)
{
	static call_single_data_t call;

	INIT_CSD(&call, wait_interrupting, &me[1]);
	lock_crowded(&interrupting_lock);
	part_reach(me, HOLDING);
	part_await_running(&me[1], ASKING);
	keep_running(HOLD_MS / 3);
	smp_call_function_single_async(task_cpu(me[1].task), &call);
	hold_for_second_wait(me);
	unlock_crowded(&interrupting_lock);
}

HOLDER(interrupted, mutex_lock, mutex_unlock, interrupt_waiter)
WAITER(interrupted, mutex_lock, mutex_unlock)

/* On PREEMPT_RT every reader that waits also waits for the lock's inner rt_mutex. */
#ifndef CONFIG_PREEMPT_RT

/* A writer queues on an rwlock's wait_lock, and then waits for the rwlock itself. */
static void hold_rwlock_queue(struct part *me);
static DEFINE_RWLOCK(rwlock_inner_lock);
HOLDER(rwlock_inner, read_lock, read_unlock, hold_rwlock_queue)
WAITER(rwlock_inner, write_lock, write_unlock)

static void hold_rwlock_queue(struct part *me)
{
	arch_spinlock_t *queue = &rwlock_inner_lock.raw_lock.wait_lock;

	arch_spin_lock(queue);
	crowd(queue, true);
	hold_running(me);
	crowd(queue, false);
	arch_spin_unlock(queue);
	keep_running(HOLD_MS / 3);
}

/* A waiter spins on a mutex's wait_lock on its way to sleep. */
static void outlast_queue_holder(struct part *me)
{
	part_reach(me, HOLDING);
	part_await(&me[1], DONE);
	keep_asleep(HOLD_MS / 3);
}

static DEFINE_MUTEX(mutex_inner_lock);
HOLDER(mutex_inner, mutex_lock, mutex_unlock, outlast_queue_holder)
WAITER(mutex_inner, mutex_lock, mutex_unlock)

static void hold_mutex_queue(struct part *me)
{
	struct wait *wait = &me[1].waits[0];

	part_await(&me[-1], HOLDING);
	lock_crowded(&mutex_inner_lock.wait_lock);
	hold_running(me);
	wait->spin = ktime_get_mono_fast_ns() - wait->begin;
	unlock_crowded(&mutex_inner_lock.wait_lock);
}

#endif

struct scene nested_scenes[] = {
	{ "nested", { hold_nested, wait_nested_outer } },
	PAIR(interrupted),
#ifndef CONFIG_PREEMPT_RT
	PAIR(rwlock_inner),
	{ "mutex_inner", { hold_mutex_inner, hold_mutex_queue, wait_mutex_inner } },
#endif
	{},
};
