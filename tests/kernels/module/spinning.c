// SPDX-License-Identifier: MIT
/* One wait on each kind of lock that spins, and in each context that can take one. */
#include <linux/interrupt.h>
#include <linux/irq_work.h>

#include "scene.h"

static DEFINE_RAW_SPINLOCK(raw_lock);
HOLDER(raw, lock_crowded, unlock_crowded, hold_running)
WAITER(raw, raw_spin_lock, raw_spin_unlock)

#ifdef CONFIG_PREEMPT_RT
#define lock_plain spin_lock
#define unlock_plain spin_unlock
#else
#define lock_plain(lock) lock_crowded(&(lock)->rlock)
#define unlock_plain(lock) unlock_crowded(&(lock)->rlock)
#endif

static DEFINE_SPINLOCK(spinlock_lock);
HOLDER(spinlock, lock_plain, unlock_plain, hold_running)
WAITER(spinlock, spin_lock, spin_unlock)

static DEFINE_RWLOCK(rwlock_read_lock);
HOLDER(rwlock_read, write_lock, write_unlock, hold_running)
WAITER(rwlock_read, read_lock, read_unlock)

static DEFINE_RWLOCK(rwlock_write_lock);
HOLDER(rwlock_write, read_lock, read_unlock, hold_running)
WAITER(rwlock_write, write_lock, write_unlock)

static DEFINE_RAW_SPINLOCK(hardirq_lock);
HOLDER(hardirq, lock_crowded, unlock_crowded, hold_running)

static struct part *interrupted;

static noinline void wait_hardirq(struct irq_work *work)
{
	TIMED(interrupted, hardirq_lock, raw_spin_lock(&hardirq_lock));
	raw_spin_unlock(&hardirq_lock);
}

static void raise_hardirq(struct part *me)
{
	struct irq_work work = IRQ_WORK_INIT_HARD(wait_hardirq);

	part_await(&me[-1], HOLDING);
	interrupted = me;
	irq_work_queue(&work);
	irq_work_sync(&work);
}

static DEFINE_RAW_SPINLOCK(softirq_lock);
HOLDER(softirq, lock_crowded, unlock_crowded, hold_running)

static noinline void wait_softirq(struct tasklet_struct *tasklet)
{
	TIMED(interrupted, softirq_lock, raw_spin_lock(&softirq_lock));
	raw_spin_unlock(&softirq_lock);
}

/* The tasklet runs in local_bh_enable, on top of this task and not of ksoftirqd. */
static void raise_tasklet(struct part *me)
{
	struct tasklet_struct tasklet;

	part_await(&me[-1], HOLDING);
	interrupted = me;
	tasklet_setup(&tasklet, wait_softirq);
	local_bh_disable();
	tasklet_schedule(&tasklet);
	local_bh_enable();
	tasklet_kill(&tasklet);
}

struct scene spinning_scenes[] = {
	PAIR(raw),
	PAIR(spinlock),
	PAIR(rwlock_read),
	PAIR(rwlock_write),
	{ "hardirq", { hold_hardirq, raise_hardirq } },
	{ "softirq", { hold_softirq, raise_tasklet } },
	{},
};
