// SPDX-License-Identifier: MIT
/* Waits for user-space locks: the user-space half of bpf/progs/sources/user_locks.bpf.c. */
#include <errno.h>
#include <unistd.h>

#include "bpf/core/source.h"
#include "bpf/names/locks.h"
#include "bpf/waits/stale.h"
#include "model/base/clock.h"

/* A task that was woken this long ago, and whose wait is still open, may have run unseen. */
#define WOKEN_AGE_MIN (5 * MILLISECOND)

/* The most of those that one scan looks at. Each costs about 0.1 ms. */
#define WOKEN_CHECKS_MAX 16

static void configure(struct tracer *tracer)
{
	struct programs *programs = tracer->programs;
	bool wanted;

	programs->rodata->page_bytes = (uint32_t)getpagesize();
	programs->rodata->own_pid = (uint32_t)getpid();
	if (tracer->can_read) {
		tracer_want(tracer, programs->progs.on_user_switch);
		tracer_want(tracer, programs->progs.on_user_waking);
	}
	wanted = bpf_program__autoload(programs->progs.on_user_switch) &&
		 bpf_program__autoload(programs->progs.on_user_waking);
	bpf_program__set_autoload(programs->progs.on_user_switch, wanted);
	bpf_program__set_autoload(programs->progs.on_user_waking, wanted);
	if (wanted) {
		programs->rodata->sampled_types |=
			TYPE_BIT(TYPE_USER_MUTEX) | TYPE_BIT(TYPE_USER_RWLOCK);
		tracer_want(tracer, programs->progs.read_user_holder);
		tracer_want(tracer, programs->progs.read_user_task);
	}
}

static int attach(struct tracer *tracer, struct machine *machine,
		  struct error *error __attribute__((unused)))
{
	if (!tracer->can_read) {
		machine_feature(machine, "user locks", SUPPORT_MISSING,
				"Waits for user locks are not traced under lockdown.");
	} else if (TRACER_ATTACH(tracer, on_user_waking) && TRACER_ATTACH(tracer, on_user_switch)) {
		machine->classes |= CLASS_BIT(CLASS_USER);
		machine_feature(machine, "user locks", SUPPORT_FULL,
				"Waits for programs' own locks are traced.");
	} else {
		machine_feature(
			machine, "user locks", SUPPORT_MISSING,
			"Waits for user locks are not traced: the kernel refused the hooks on sched_switch and sched_waking.");
	}
	return 0;
}

static bool name_lock(struct naming *naming)
{
	user_lock_names_add(&naming->names->users, naming->labels, naming->text, naming->object);
	/* A shared lock has another address in each process. */
	if (naming->lock->futex.inode)
		naming->address = 0;
	return *naming->text;
}

static void read_holder(struct tracer *tracer, struct wait_labels *labels)
{
	struct wait_labels *query = &tracer->programs->bss->user_holder_query;

	*query = *labels;
	if (labels->lock.futex.has_owner && tracer_run(tracer->programs->progs.read_user_holder))
		*labels = *query;
}

/* Whether the task has had a CPU since it fell asleep. */
static bool has_run(struct tracker *tracker, const struct slot *slot)
{
	struct task_snapshot task;
	int err = task_iterator_one(tracker->tracer, slot->labels.task.tid, &task);

	if (err)
		return err == -ESRCH;
	return task.id != slot->labels.key.task || task.on_cpu ||
	       (uint16_t)task.switches != slot->switch_count;
}

static uint64_t review(struct tracker *tracker, struct slot *slot, uint64_t state, uint64_t now)
{
	uint64_t woken = state & SLOT_OPEN ? futex_wake_time(slot, state) : 0;
	struct wait_labels *labels = &slot->labels;

	/* Some kernels do not report every switch-in. */
	if (woken && woken + WOKEN_AGE_MIN < now && !(labels->key.flags & WAIT_AT_LEAST) &&
	    tracker->reviews++ < WOKEN_CHECKS_MAX && has_run(tracker, slot))
		return woken;
	if (!futex_wait_is_held(&labels->key) || (slot_has_ended(state) && state <= now))
		return state;
	switch (futex_sites_judge(&tracker->sites, labels, now - slot->start)) {
	case WAIT_IS_UNJUDGED:
		return SLOT_BUSY;
	case WAIT_IS_IDLE:
		return SLOT_FREE;
	default:
		return state;
	}
}

static bool seems_over(struct tracker *tracker, struct tracked_wait *wait)
{
	if (wait->slot.labels.key.flags & WAIT_AT_LEAST)
		return stale_task_has_moved_on(tracker, wait);
	/* A review ends a wait whose wake-up is known. */
	return !futex_wake_time(&wait->slot, wait->state) && has_run(tracker, &wait->slot);
}

static uint64_t missed(const struct tracer *tracer)
{
	return shared_load(&tracer->programs->bss->user_waits_missed);
}

const struct source user_locks_source = {
	.needed_for = CLASS_BIT(CLASS_USER),
	.configure = configure,
	.attach = attach,
	.locks_record_holder = true,
	/* A user stack cannot be compared with the kernel stack of a sleeper. */
	.waits_outlast_stops = true,
	.name_lock = name_lock,
	.read_holder = read_holder,
	.review = review,
	.seems_over = seems_over,
	.missed = missed,
};
