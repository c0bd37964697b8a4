// SPDX-License-Identifier: MIT
#include "bpf/progs/locks/wakers.h"

#include "bpf/progs/core/stacks.h"
#include "bpf/progs/core/user_stacks.h"
#include "bpf/progs/kernel/cgroup.h"
#include "bpf/progs/kernel/futex.h"

#define WAKE_HISTORIES 512
#define WAKES_KEPT 16
#define EARLY_WAKES 1024

/* A switch-out takes far fewer nanoseconds, so an older wake-up was for another sleep. */
#define EARLY_WAKE_AGE_MAX 1000000

/* A waker that answers for this many nanoseconds is always unwound. */
#define LONG_TURN 1000000

struct wake {
	uint64_t time;
	uint64_t task, cgroup, stack;
	uint64_t stack_pointer;
	struct task_label label;
};

/* Locks that share an entry make each other forget, which leaves the blame to the last waker. */
struct wake_history {
	uint64_t lock;
	uint32_t busy, newest;
	struct wake wakes[WAKES_KEPT];
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, WAKE_HISTORIES);
	__type(key, uint32_t);
	__type(value, struct wake_history);
} wake_histories SEC(".maps");

/* A wake-up that came while its sleeper was still on the way off its CPU, and had no slot yet. */
struct early_wake {
	uint64_t thread;
	struct wake wake;
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, EARLY_WAKES);
	__type(key, uint32_t);
	__type(value, struct early_wake);
} early_wakes SEC(".maps");

/* The stack of the latest wake-up by the same task from the same depth as @wake, or ID_NONE. */
__noinline uint64_t wakers_find_stack(const struct wake_history *history, const struct wake *wake)
{
	for (uint32_t age = 1; history && wake && age < WAKES_KEPT; age++) {
		const struct wake *old = &history->wakes[within(history->newest - age, WAKES_KEPT)];

		if (old->task == wake->task && old->stack_pointer == wake->stack_pointer)
			return old->stack;
	}
	return ID_NONE;
}

/* The position of the first wake-up at or after @time, or WAKES_KEPT. */
__noinline uint32_t wakers_find(const struct wake_history *history, uint64_t time)
{
	uint32_t found = WAKES_KEPT;

	for (uint32_t age = 0; history && age < WAKES_KEPT; age++) {
		uint64_t at = within(history->newest - age, WAKES_KEPT);

		if (history->wakes[at].time < time)
			break;
		found = (uint32_t)at;
	}
	return found;
}

__noinline int wakers_describe(struct wake *wake)
{
	void *task = bpf_get_current_task_btf();

	if (!wake)
		return 0;
	wake->task = task_describe(task, TASK_TYPED, &wake->label);
	wake->cgroup = cgroup_id_of(task);
	wake->stack_pointer = ((struct pt_regs___futex *)bpf_task_pt_regs(task))->sp;
	return 0;
}

static __always_inline void add_wake(struct hook_state *hook, struct wake_history *history,
				     uint64_t now, uint64_t turn)
{
	struct wake *wake = &history->wakes[within(++history->newest, WAKES_KEPT)];

	wake->time = now;
	wakers_describe(wake);
	wake->stack = turn >= LONG_TURN || stack_budget_draw(hook) ?
			      user_stack_take_uncut(hook, wake->label.pid) :
			      wakers_find_stack(history, wake);
}

static __always_inline void blame_wake(struct wait_labels *labels, const struct wake *wake)
{
	labels->key.holder = wake->task;
	labels->key.holder_cgroup = wake->cgroup;
	labels->key.holder_stack = wake->stack;
	labels->holder = wake->label;
	labels->lock.futex.waker_blamed = true;
}

static __always_inline void start_history(struct wake_history *history, uint64_t lock)
{
	history->lock = lock;
	for (int at = 0; at < WAKES_KEPT; at++)
		history->wakes[at].time = history->wakes[at].task = 0;
}

__noinline int wakers_blame(struct hook_state *hook, struct slot *slot, uint64_t now,
			    uint32_t releases)
{
	uint64_t lock, length, moment, last;
	struct wake_history *history;
	uint32_t at;

	if (!hook || !slot || now <= slot->start)
		return 0;
	lock = user_lock_id(&slot->labels.lock);
	history = array_at(&wake_histories, (uint32_t)(lock >> 32) % WAKE_HISTORIES);
	if (!history || __sync_lock_test_and_set(&history->busy, 1))
		return 0;
	if (history->lock != lock)
		start_history(history, lock);
	length = now - slot->start;
	moment = now - (length >> 8) * (bpf_get_prandom_u32() & 0xff);
	last = history->wakes[within(history->newest, WAKES_KEPT)].time;
	if (last < slot->start)
		last = slot->start;
	/* Wake-ups in quick succession are left out, so that the history spans a whole wait. */
	if (releases && now > last && (moment > last || now - last >= length / WAKES_KEPT))
		add_wake(hook, history, now, now - last);
	at = wakers_find(history, moment);
	if (at < WAKES_KEPT)
		blame_wake(&slot->labels, &history->wakes[within(at, WAKES_KEPT)]);
	WRITE_ORDERED(history->busy, 0);
	return 0;
}

__noinline int wakers_note_early(uint32_t thread)
{
	struct early_wake *early = array_at(&early_wakes, thread % EARLY_WAKES);

	if (!early || __sync_lock_test_and_set(&early->thread, SLOT_BUSY) == SLOT_BUSY)
		return 0;
	early->wake.time = bpf_ktime_get_ns();
	wakers_describe(&early->wake);
	WRITE_ORDERED(early->thread, thread);
	return 0;
}

__noinline int wakers_blame_early(struct slot *slot, uint32_t thread)
{
	struct early_wake *early = array_at(&early_wakes, thread % EARLY_WAKES);

	if (!slot || !early ||
	    __sync_val_compare_and_swap(&early->thread, thread, SLOT_BUSY) != thread)
		return 0;
	if (early->wake.time + EARLY_WAKE_AGE_MAX > slot->start)
		blame_wake(&slot->labels, &early->wake);
	WRITE_ORDERED(early->thread, 0);
	return 0;
}
