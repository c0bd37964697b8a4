// SPDX-License-Identifier: MIT
/* A known number of brief spins on one lock, and then a long one. */
#include <linux/mutex.h>

#include "scene.h"

#define BRIEF_SPINS 100000

/* The waiter reaches HOLDING once its brief spins are over, and then asks again at once. */
#define LATE_HOLDER(name, take, give)                     \
	static noinline void hold_##name(struct part *me) \
	{                                                 \
		part_await_running(&me[1], HOLDING);      \
		take(&name##_lock);                       \
		preempt_disable();                        \
		part_reach(me, HOLDING);                  \
		keep_running(HOLD_MS);                    \
		preempt_enable();                         \
		give(&name##_lock);                       \
	}

static DEFINE_RAW_SPINLOCK(frequent_spin_lock);
LATE_HOLDER(frequent_spin, lock_crowded, unlock_crowded)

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
#ifndef CONFIG_PREEMPT_RT
	PAIR(frequent_mutex),
#endif
	{},
};
