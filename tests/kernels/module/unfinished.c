// SPDX-License-Identifier: MIT
/* Waits that end without the lock, and waits that have no contention_end event. */
#include <linux/mutex.h>
#include <linux/rwsem.h>
#include <linux/sched/signal.h>
#include <linux/semaphore.h>

#include "scene.h"

static void kill_waiter(struct part *me)
{
	hold_asleep(me);
	send_sig(SIGKILL, me[1].task, 1);
	part_await(&me[1], DONE);
}

static DEFINE_MUTEX(killed_lock);
HOLDER(killed, mutex_lock, mutex_unlock, kill_waiter)

static noinline void wait_killed(struct part *me)
{
	int error;

	part_await(&me[-1], HOLDING);
	TIMED(me, killed_lock, error = mutex_lock_killable(&killed_lock));
	WARN_ON(error != -EINTR);
}

static void outlast_waiter(struct part *me)
{
	part_reach(me, HOLDING);
	part_await(&me[1], DONE);
}

static struct semaphore timed_out_lock = __SEMAPHORE_INITIALIZER(timed_out_lock, 1);
HOLDER(timed_out, down, up, outlast_waiter)

static noinline void wait_timed_out(struct part *me)
{
	int error;

	part_await(&me[-1], HOLDING);
	TIMED(me, timed_out_lock, error = down_timeout(&timed_out_lock, msecs_to_jiffies(HOLD_MS)));
	WARN_ON(error != -ETIME);
}

/* Fires contention_begin alone, and lets enough time pass to inflate any wait that absorbs it. */
static noinline void begin_without_end(void *lock, unsigned int flags)
{
	fire_tracepoint("contention_begin", lock, flags);
	keep_asleep(HOLD_MS / 5);
}

/* Defines a scene in which an endless wait on one lock precedes a real wait on NAME_lock. */
#define AFTER_LOST_END(name, lost_lock, flags)          \
	static void lose_##name(struct part *me)        \
	{                                               \
		begin_without_end(&(lost_lock), flags); \
		wait_##name(me);                        \
	}

#define ON_RT(flags, otherwise) (IS_ENABLED(CONFIG_PREEMPT_RT) ? (flags) : (otherwise))

static DEFINE_MUTEX(phantom_mutex);
static DEFINE_MUTEX(lost_sleep_lock);
HOLDER(lost_sleep, mutex_lock, mutex_unlock, hold_asleep)
WAITER(lost_sleep, mutex_lock, mutex_unlock)
AFTER_LOST_END(lost_sleep, phantom_mutex, ON_RT(FLAG_RT, FLAG_MUTEX))

static DEFINE_RAW_SPINLOCK(phantom_spinlock);
static DEFINE_RAW_SPINLOCK(lost_spin_lock);
HOLDER(lost_spin, lock_crowded, unlock_crowded, hold_running)
WAITER(lost_spin, raw_spin_lock, raw_spin_unlock)
AFTER_LOST_END(lost_spin, phantom_spinlock, FLAG_SPIN)

/* The same lock twice. A mutex's one wait may begin several times, but not with two spins. */
static DEFINE_MUTEX(again_mutex_lock);
HOLDER(again_mutex, mutex_lock, mutex_unlock, hold_asleep)
WAITER(again_mutex, mutex_lock, mutex_unlock)
AFTER_LOST_END(again_mutex, again_mutex_lock, ON_RT(FLAG_RT, FLAG_MUTEX | FLAG_SPIN))

/* Nor does a mutex's wait spin after a sleep, unless its task is in the queue. */
static DEFINE_MUTEX(again_slept_lock);
HOLDER(again_slept, mutex_lock, mutex_unlock, hold_asleep)
WAITER(again_slept, mutex_lock, mutex_unlock)
AFTER_LOST_END(again_slept, again_slept_lock, ON_RT(FLAG_RT, FLAG_MUTEX))

static DECLARE_RWSEM(again_sleep_lock);
HOLDER(again_sleep, down_read, up_read, hold_asleep)
WAITER(again_sleep, down_write, up_write)
AFTER_LOST_END(again_sleep, again_sleep_lock, ON_RT(FLAG_RT | FLAG_WRITE, FLAG_WRITE))

static DEFINE_RAW_SPINLOCK(again_spin_lock);
HOLDER(again_spin, lock_crowded, unlock_crowded, hold_running)
WAITER(again_spin, raw_spin_lock, raw_spin_unlock)
AFTER_LOST_END(again_spin, again_spin_lock, FLAG_SPIN)

/* These tasks never wait again, so no event shows the tracer that the wait is over. */
static void abandon_sleep(struct part *me)
{
	begin_without_end(&phantom_mutex, ON_RT(FLAG_RT, FLAG_MUTEX));
}

static void abandon_spin(struct part *me)
{
	begin_without_end(&phantom_spinlock, FLAG_SPIN);
}

struct scene unfinished_scenes[] = {
	PAIR(killed),
	PAIR(timed_out),
	{ "lost_sleep", { hold_lost_sleep, lose_lost_sleep } },
	{ "lost_spin", { hold_lost_spin, lose_lost_spin } },
	{ "again_mutex", { hold_again_mutex, lose_again_mutex } },
	{ "again_slept", { hold_again_slept, lose_again_slept } },
	{ "again_sleep", { hold_again_sleep, lose_again_sleep } },
	{ "again_spin", { hold_again_spin, lose_again_spin } },
	{ "abandoned", { abandon_sleep, abandon_spin } },
	{},
};
