// SPDX-License-Identifier: MIT
/* A known number of brief spins on one lock, and then a long one or a seemingly long one. */
#include <linux/mutex.h>
#include <linux/smp.h>

#include "scene.h"

#define BRIEF_SPINS 100000

/* A waiter that is told of a queue joins it, and then finds that the lock is free. */
static noinline void spin_briefly(arch_spinlock_t *lock)
{
	preempt_disable();
	queued_spin_lock_slowpath(lock, _Q_TAIL_MASK);
	arch_spin_unlock(lock);
	preempt_enable();
}

static void spin_often(arch_spinlock_t *lock)
{
	for (int spin = 0; spin < BRIEF_SPINS; spin++)
		spin_briefly(lock);
}

/* There are so many that a tracer's hash cannot keep them all from the interrupted spin's lock. */
static void spin_on_other_locks(void *unused)
{
	static arch_spinlock_t others[512];

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		spin_briefly(&others[i]);
}

static void hold_and_interrupt(struct part *me)
{
	preempt_disable();
	part_reach(me, HOLDING);
	keep_running(HOLD_MS / 2);
	smp_call_function_single(task_cpu(me[1].task), spin_on_other_locks, NULL, true);
	keep_running(HOLD_MS / 2);
	preempt_enable();
}

/* The waiter reaches HOLDING once its brief spins are over, and then asks again at once. */
#define LATE_HOLDER(name, take, give)                     \
	static noinline void hold_##name(struct part *me) \
	{                                                 \
		part_await_running(&me[1], HOLDING);      \
		take(&name##_lock);                       \
		hold_and_interrupt(me);                   \
		give(&name##_lock);                       \
	}

static DEFINE_RAW_SPINLOCK(frequent_spin_lock);
LATE_HOLDER(frequent_spin, lock_crowded, unlock_crowded)

static noinline void wait_frequent_spin(struct part *me)
{
	spin_often(&frequent_spin_lock.raw_lock);
	part_reach(me, HOLDING);
	part_await_running(&me[-1], HOLDING);
	TIMED(me, frequent_spin_lock, raw_spin_lock(&frequent_spin_lock));
	raw_spin_unlock(&frequent_spin_lock);
}

static arch_spinlock_t frequent_halves_lock;

/* What a tracer sees if it misses the end of one spin, and the beginning of a later one. */
static noinline void show_two_halves(struct part *me)
{
	static arch_spinlock_t other;

	spin_often(&frequent_halves_lock);
	fire_tracepoint("contention_begin", &frequent_halves_lock, FLAG_SPIN);
	spin_often(&other);
	keep_running(HOLD_MS);
	fire_tracepoint("contention_end", &frequent_halves_lock, 0);
}

#ifndef CONFIG_PREEMPT_RT
#define MUTEX_HAS_WAITERS 1

static DEFINE_MUTEX(frequent_mutex_lock);
LATE_HOLDER(frequent_mutex, mutex_lock, mutex_unlock)

/* A flag in the owner's word sends a task down the slow path, although the mutex is free. */
static noinline void lock_briefly(void)
{
	atomic_long_set(&frequent_mutex_lock.owner, MUTEX_HAS_WAITERS);
	mutex_lock(&frequent_mutex_lock);
	atomic_long_andnot(MUTEX_HAS_WAITERS, &frequent_mutex_lock.owner);
	mutex_unlock(&frequent_mutex_lock);
}

static noinline void wait_frequent_mutex(struct part *me)
{
	for (int spin = 0; spin < BRIEF_SPINS; spin++)
		lock_briefly();
	part_reach(me, HOLDING);
	part_await_running(&me[-1], HOLDING);
	TIMED(me, frequent_mutex_lock, mutex_lock(&frequent_mutex_lock));
	mutex_unlock(&frequent_mutex_lock);
}
#endif

struct scene frequent_scenes[] = {
	PAIR(frequent_spin),
	{ "frequent_halves", { show_two_halves } },
#ifndef CONFIG_PREEMPT_RT
	PAIR(frequent_mutex),
#endif
	{},
};
