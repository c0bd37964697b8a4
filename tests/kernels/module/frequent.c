// SPDX-License-Identifier: MIT
/* A known number of brief spins on one lock, and then a long one. */
#include <linux/mutex.h>

#include "scene.h"

#define BRIEF_SPINS 100000

/* The waiter reaches HOLDING once its brief spins are over, and then asks again at once. */
static void hold_after_brief_spins(struct part *me, void (*take)(void), void (*give)(void))
{
	part_await_running(&me[1], HOLDING);
	take();
	preempt_disable();
	part_reach(me, HOLDING);
	keep_running(HOLD_MS);
	preempt_enable();
	give();
}

static DEFINE_RAW_SPINLOCK(frequent_spin_lock);

static void take_spin(void)
{
	lock_crowded(&frequent_spin_lock);
}

static void give_spin(void)
{
	unlock_crowded(&frequent_spin_lock);
}

static void hold_frequent_spin(struct part *me)
{
	hold_after_brief_spins(me, take_spin, give_spin);
}

/* A waiter that is told of a queue joins it, and then finds that the lock is free. */
static noinline void spin_briefly(void)
{
	preempt_disable();
	queued_spin_lock_slowpath(&frequent_spin_lock.raw_lock, _Q_TAIL_MASK);
	arch_spin_unlock(&frequent_spin_lock.raw_lock);
	preempt_enable();
}

static noinline void wait_frequent_spin(struct part *me)
{
	for (int spin = 0; spin < BRIEF_SPINS; spin++)
		spin_briefly();
	part_reach(me, HOLDING);
	part_await_running(&me[-1], HOLDING);
	TIMED(me, frequent_spin_lock, raw_spin_lock(&frequent_spin_lock));
	raw_spin_unlock(&frequent_spin_lock);
}

#ifndef CONFIG_PREEMPT_RT
#define MUTEX_HAS_WAITERS 1

static DEFINE_MUTEX(frequent_mutex_lock);

static void take_mutex(void)
{
	mutex_lock(&frequent_mutex_lock);
}

static void give_mutex(void)
{
	mutex_unlock(&frequent_mutex_lock);
}

static void hold_frequent_mutex(struct part *me)
{
	hold_after_brief_spins(me, take_mutex, give_mutex);
}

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
#ifndef CONFIG_PREEMPT_RT
	PAIR(frequent_mutex),
#endif
	{},
};
