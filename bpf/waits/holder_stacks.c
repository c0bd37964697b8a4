// SPDX-License-Identifier: MIT
#include "bpf/waits/holder_stacks.h"

#include "bpf/kernel/task_iterator.h"
#include "model/base/clock.h"

/* The most stacks that one drain takes. Each costs about 0.1 ms. */
#define STACKS_MAX 8

/* The holder of a user lock is unwound only once it has kept a task waiting for this long. */
#define USER_HOLD_MIN (50 * MILLISECOND)

/* All waiters behind one holder and lock share the stack that was taken for the first. */
struct taken_stacks {
	struct taken_stack {
		uint64_t holder, lock, stack;
	} items[STACKS_MAX];
	size_t count;
};

/*
 * A helper process unwinds the task, which must stay off its CPU meanwhile. So the stack counts
 * only when a later drain finds the task unmoved, and thus arrives at the same id.
 */
static uint64_t take_user_stack(struct tracker *tracker, const struct task_snapshot *task)
{
	struct unwinding *unwinding = &tracker->builder->stacks.unwinding;
	struct user_task user;
	uint64_t id;

	if (task->on_cpu || !task_read_user(tracker->tracer, task, &user))
		return ID_NONE;
	id = unwinding_add_sleeper(unwinding, user.instance, task->label.pid, &user.registers,
				   task->switches);
	return unwinding_find(unwinding, id) ? id : ID_NONE;
}

/* The stack counts only if its task holds the lock both before and after it is taken. */
static uint64_t take_stack(struct tracker *tracker, const struct tracked_wait *wait)
{
	const struct wait_labels *labels = &wait->slot.labels;
	struct task_snapshot task;
	struct wait_labels before, after;

	tracker_find_holder(tracker, wait, &before);
	if (before.key.holder != labels->key.holder ||
	    task_iterator_one(tracker->tracer, labels->holder.tid, &task) ||
	    task.id != labels->key.holder)
		return ID_NONE;
	tracker_find_holder(tracker, wait, &after);
	if (after.key.holder != task.id)
		return ID_NONE;
	if (wait_key_class(&labels->key) == CLASS_USER)
		return take_user_stack(tracker, &task);
	return stack_names_add(&tracker->builder->stacks, task.frames, task.frame_count,
			       FRAMES_OF_WAITER);
}

static void add_stack(struct tracker *tracker, struct taken_stacks *stacks,
		      struct tracked_wait *wait)
{
	struct wait_key *key = &wait->slot.labels.key;
	struct taken_stack *taken = stacks->items, *end = taken + stacks->count;

	while (taken < end && (taken->holder != key->holder || taken->lock != key->lock))
		taken++;
	if (taken == stacks->items + STACKS_MAX)
		return;
	if (taken == end) {
		*taken = (struct taken_stack){ key->holder, key->lock, take_stack(tracker, wait) };
		stacks->count++;
	}
	key->holder_stack = taken->stack ?: key->holder_stack;
}

void holder_stacks_take(struct tracker *tracker, uint64_t now)
{
	struct taken_stacks stacks = { 0 };

	now = wait_maps_hook_time(tracker->maps, now);
	for (size_t turn = 0; turn < tracker->waits.count; turn++) {
		struct tracked_wait *wait = tracker_in_turn(tracker, turn, now);
		const struct wait_key *key = &wait->slot.labels.key;

		if (wait_key_class(key) == CLASS_USER && now < wait->blamed_at + USER_HOLD_MIN)
			continue;
		/* A task has a stack only while it is off the CPU, so retry until there is one. */
		if (!id_is_fixed(key->holder) && (wait->next_check <= now || !key->holder_stack) &&
		    tracker_is_open(tracker, wait))
			add_stack(tracker, &stacks, wait);
	}
}
