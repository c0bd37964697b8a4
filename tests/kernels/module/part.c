// SPDX-License-Identifier: MIT
/* What all parts use: synchronizing with each other, passing time, timing and faking a wait. */
#include <linux/delay.h>
#include <linux/tracepoint.h>

#include "scene.h"

void part_reach(struct part *me, enum progress progress)
{
	smp_store_release(&me->progress, progress);
}

void part_await(const struct part *other, enum progress progress)
{
	while (smp_load_acquire(&other->progress) < progress)
		usleep_range_state(2000, 4000, TASK_IDLE);
}

void part_await_running(const struct part *other, enum progress progress)
{
	while (smp_load_acquire(&other->progress) < progress)
		cpu_relax();
}

void part_watch_switches(struct preempt_notifier *notifier, struct preempt_ops *hooks)
{
	preempt_notifier_init(notifier, hooks);
	preempt_notifier_inc();
	preempt_disable();
	preempt_notifier_register(notifier);
	preempt_enable();
}

void part_unwatch_switches(struct preempt_notifier *notifier)
{
	preempt_disable();
	preempt_notifier_unregister(notifier);
	preempt_enable();
	preempt_notifier_dec();
}

struct wait *wait_begin(struct part *me, const char *caller, const char *name, const void *lock)
{
	struct wait *wait = &me->waits[me->wait_count];

	wait->caller = caller;
	wait->lock_name = name;
	wait->lock = lock;
	wait->context = in_hardirq() ? "irq" : in_serving_softirq() ? "softirq" : "task";
	wait->begin = ktime_get_mono_fast_ns();
	smp_store_release(&me->wait_count, me->wait_count + 1);
	part_reach(me, ASKING);
	return wait;
}

void wait_end(struct wait *wait)
{
	WRITE_ONCE(wait->end, ktime_get_mono_fast_ns());
}

struct tracepoint_search {
	const char *name;
	int (*fire)(void *unused, void *lock, unsigned int argument);
};

static void match_tracepoint(struct tracepoint *tracepoint, void *context)
{
	struct tracepoint_search *search = context;

	if (!strcmp(tracepoint->name, search->name))
		search->fire = tracepoint->iterator;
}

/* Linux 6.1 exports neither these tracepoints nor a way to fire them. */
void fire_tracepoint(const char *name, void *lock, unsigned int argument)
{
	struct tracepoint_search search = { name };

	for_each_kernel_tracepoint(match_tracepoint, &search);
	if (WARN_ON(!search.fire))
		return;
	preempt_disable();
	search.fire(NULL, lock, argument);
	preempt_enable();
}

void keep_running(unsigned int ms)
{
	u64 end = ktime_get_mono_fast_ns() + (u64)ms * NSEC_PER_MSEC;

	preempt_disable();
	while (ktime_get_mono_fast_ns() < end)
		cpu_relax();
	preempt_enable();
}

void keep_asleep(unsigned int ms)
{
	schedule_timeout_idle(msecs_to_jiffies(ms));
}

void hold_asleep(struct part *me)
{
	part_reach(me, HOLDING);
	part_await(&me[1], ASKING);
	keep_asleep(HOLD_MS);
}

void hold_running(struct part *me)
{
	preempt_disable();
	part_reach(me, HOLDING);
	part_await_running(&me[1], ASKING);
	keep_running(HOLD_MS);
	preempt_enable();
}

void hold_until_released(struct part *me)
{
	part_reach(me, HOLDING);
	if (wait_for_completion_interruptible(&me->scene->released))
		pr_info("scenes: a signal released %s\n", me->scene->name);
}

void lock_crowded(raw_spinlock_t *lock)
{
	raw_spin_lock(lock);
	crowd(&lock->raw_lock, true);
}

void unlock_crowded(raw_spinlock_t *lock)
{
	crowd(&lock->raw_lock, false);
	raw_spin_unlock(lock);
}
