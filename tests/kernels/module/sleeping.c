// SPDX-License-Identifier: MIT
/* One wait on each kind of lock that sleeps, behind each kind of holder. */
#include <linux/mutex.h>
#include <linux/percpu-rwsem.h>
#include <linux/rtmutex.h>
#include <linux/rwsem.h>
#include <linux/semaphore.h>

#include "scene.h"

static DEFINE_MUTEX(mutex_sleep_lock);
HOLDER(mutex_sleep, mutex_lock, mutex_unlock, hold_asleep)
WAITER(mutex_sleep, mutex_lock, mutex_unlock)

static DEFINE_MUTEX(mutex_spin_lock);
HOLDER(mutex_spin, mutex_lock, mutex_unlock, hold_running)
WAITER(mutex_spin, mutex_lock, mutex_unlock)

/*
 * A mutex's waiter spins whenever it is on its CPU. It times that itself, since the holder's CPU
 * may be off the host's just when the spin begins or ends.
 */
struct spin_clock {
	struct preempt_notifier notifier;
	struct wait *wait;
	u64 switched_in;
};

static void note_switch_in(struct preempt_notifier *notifier, int cpu)
{
	container_of(notifier, struct spin_clock, notifier)->switched_in = ktime_get_mono_fast_ns();
}

static void note_switch_out(struct preempt_notifier *notifier, struct task_struct *next)
{
	struct spin_clock *clock = container_of(notifier, struct spin_clock, notifier);
	struct wait *wait = clock->wait;

	if (wait->begin && !wait->end)
		wait->spin += ktime_get_mono_fast_ns() - max(clock->switched_in, wait->begin);
}

static void time_spins(struct part *me, part_fn *waiter)
{
	static struct preempt_ops hooks = { note_switch_in, note_switch_out };
	struct spin_clock clock = { .wait = &me->waits[0] };

	part_watch_switches(&clock.notifier, &hooks);
	waiter(me);
	part_unwatch_switches(&clock.notifier);
}

/* The waiter spins for as long as the holder runs, and then sleeps. */
static void run_then_sleep(struct part *me)
{
	hold_running(me);
	keep_asleep(HOLD_MS / 2);
}

static DEFINE_MUTEX(mutex_split_lock);
HOLDER(mutex_split, mutex_lock, mutex_unlock, run_then_sleep)
WAITER(mutex_split, mutex_lock, mutex_unlock)

static void time_mutex_split(struct part *me)
{
	time_spins(me, wait_mutex_split);
}

/* A waiter that wakes to find the holder running spins anew, with two more begin events. */
static void sleep_run_sleep(struct part *me)
{
	hold_asleep(me);
	preempt_disable();
	wake_up_process(me[1].task);
	while (!READ_ONCE(me[1].task->on_cpu))
		cpu_relax();
	keep_running(HOLD_MS / 3);
	preempt_enable();
	keep_asleep(HOLD_MS / 3);
}

static DEFINE_MUTEX(mutex_respin_lock);
HOLDER(mutex_respin, mutex_lock, mutex_unlock, sleep_run_sleep)
WAITER(mutex_respin, mutex_lock, mutex_unlock)

static void time_mutex_respin(struct part *me)
{
	time_spins(me, wait_mutex_respin);
}

static DECLARE_RWSEM(rwsem_read_lock);
HOLDER(rwsem_read, down_write, up_write, hold_asleep)
WAITER(rwsem_read, down_read, up_read)

static DECLARE_RWSEM(rwsem_write_lock);
HOLDER(rwsem_write, down_write, up_write, hold_asleep)
WAITER(rwsem_write, down_write, up_write)

static DECLARE_RWSEM(rwsem_busy_lock);
HOLDER(rwsem_busy, down_write, up_write, hold_running)
WAITER(rwsem_busy, down_write, up_write)

static DECLARE_RWSEM(rwsem_shared_lock);
HOLDER(rwsem_shared, down_read, up_read, hold_asleep)
WAITER(rwsem_shared, down_write, up_write)

static struct semaphore semaphore_lock = __SEMAPHORE_INITIALIZER(semaphore_lock, 1);
HOLDER(semaphore, down, up, hold_asleep)
WAITER(semaphore, down, up)

static DEFINE_RT_MUTEX(rtmutex_lock);
HOLDER(rtmutex, rt_mutex_lock, rt_mutex_unlock, hold_asleep)
WAITER(rtmutex, rt_mutex_lock, rt_mutex_unlock)

/*
 * Linux 6.1 reports every writer of a per-CPU rwsem, contended or not. So the writer who is to
 * hold the lock first queues behind a reader, which makes that wait one of known length too.
 */
#define PERCPU_WRITER(name)                                              \
	static noinline void relay_##name(struct part *me)               \
	{                                                                \
		part_await(&me[-1], HOLDING);                            \
		TIMED(me, name##_lock, percpu_down_write(&name##_lock)); \
		hold_asleep(me);                                         \
		percpu_up_write(&name##_lock);                           \
	}

DEFINE_STATIC_PERCPU_RWSEM(pcpu_read_lock);
HOLDER(pcpu_read, percpu_down_read, percpu_up_read, hold_asleep)
PERCPU_WRITER(pcpu_read)
WAITER(pcpu_read, percpu_down_read, percpu_up_read)

DEFINE_STATIC_PERCPU_RWSEM(pcpu_write_lock);
HOLDER(pcpu_write, percpu_down_read, percpu_up_read, hold_asleep)
PERCPU_WRITER(pcpu_write)
WAITER(pcpu_write, percpu_down_write, percpu_up_write)

struct scene sleeping_scenes[] = {
	PAIR(mutex_sleep),
	PAIR(mutex_spin),
	{ "mutex_split", { hold_mutex_split, time_mutex_split } },
	{ "mutex_respin", { hold_mutex_respin, time_mutex_respin } },
	PAIR(rwsem_read),
	PAIR(rwsem_write),
	PAIR(rwsem_busy),
	PAIR(rwsem_shared),
	PAIR(semaphore),
	PAIR(rtmutex),
	{ "pcpu_read", { hold_pcpu_read, relay_pcpu_read, wait_pcpu_read } },
	{ "pcpu_write", { hold_pcpu_write, relay_pcpu_write, wait_pcpu_write } },
	{},
};
