// SPDX-License-Identifier: MIT
#include "bpf/waits/stale.h"

#include <errno.h>

#include "bpf/kernel/memory.h"
#include "bpf/kernel/task_iterator.h"
#include "model/base/clock.h"

/* A look at a task takes about 0.1 ms. */
#define LOOKS_MAX 8
#define CHECK_AGE_MIN (50 * MILLISECOND)
#define LOOK_GAP_MAX (10 * SECOND)

/* A stack can be torn by a wake-up, so one look proves nothing. */
#define DOUBTS_MAX 2

/* A sleeping task's stack leaves out scheduler functions, which the caller itself may be. */
#define TELLING_FRAMES 4

struct holder_seen {
	uint64_t holder, lock, stack;
};

struct round {
	struct tracker *tracker;
	struct holder_seen holders[LOOKS_MAX];
	size_t holder_count, checks;
};

/* Whether @progress, a count that cannot change during the wait, has since the last look. */
static bool has_moved(struct tracked_wait *wait, uint64_t progress)
{
	bool moved = wait->looked && progress != wait->progress;

	if (!wait->looked)
		wait->progress = progress;
	wait->looked = true;
	return moved;
}

static bool spin_is_doubtful(struct tracker *tracker, struct tracked_wait *wait)
{
	uint64_t runqueue =
		shared_load(&tracker->maps->cpus[wait->slot_index / BUCKET_SLOTS].runqueue);
	long switches = kernel_types_offset(&tracker->tracer->types, "rq", "nr_switches");
	struct task_snapshot task;
	int err;

	if (tracker->tracer->can_read && runqueue && switches >= 0)
		return has_moved(
			wait, kernel_memory_word(tracker->tracer, runqueue + (uint64_t)switches));
	err = task_iterator_one(tracker->tracer, wait->slot.labels.task.tid, &task);
	return err ? err == -ESRCH : has_moved(wait, task.switches);
}

static bool shares_a_frame(const char *frames, const char *others)
{
	for (int i = 0; i < TELLING_FRAMES && *frames; i++) {
		size_t length = strcspn(frames, "\n");

		if (memmem(others, strlen(others), frames, length))
			return true;
		frames += length + !!frames[length];
	}
	return false;
}

static bool sleeps_elsewhere(struct tracker *tracker, const struct tracked_wait *wait,
			     const struct task_snapshot *task)
{
	struct stack_names *stacks = &tracker->builder->stacks;
	const struct name *stack = stack_names_use(stacks, wait->slot.labels.key.stack);
	bool elsewhere;
	char *now;

	if (!stack || !task->frame_count ||
	    task->frame_count >= tracker->tracer->programs->rodata->stack_frames ||
	    stacks->depth < TELLING_FRAMES ||
	    !strncmp(stack->text, FRAMES_NO_SYMBOLS, strlen(FRAMES_NO_SYMBOLS)))
		return false;
	now = frames_describe(tracker->tracer->symbols, task->frames, task->frame_count,
			      FRAMES_OF_TASK, STACK_FRAMES_MAX);
	elsewhere = now && !shares_a_frame(stack->text, now);
	free(now);
	return elsewhere;
}

static bool sleep_is_doubtful(struct tracker *tracker, struct tracked_wait *wait)
{
	struct task_snapshot task;
	int err = task_iterator_one(tracker->tracer, wait->slot.labels.task.tid, &task);
	bool moved;

	if (err)
		return err == -ESRCH;
	if (task.id != wait->slot.labels.key.task)
		return true;
	/* User time can be booked late once, but not twice. */
	moved = has_moved(wait, task.user_time);
	wait->progress = task.user_time;
	return moved || sleeps_elsewhere(tracker, wait, &task);
}

/* The stack counts only if its task holds the lock both before and after it is taken. */
static uint64_t take_holder_stack(struct tracker *tracker, const struct tracked_wait *wait)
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
	return after.key.holder == task.id ? stack_names_add(&tracker->builder->stacks, task.frames,
							     task.frame_count, FRAMES_OF_WAITER) :
					     ID_NONE;
}

static void find_holder_stack(struct round *round, struct tracked_wait *wait)
{
	struct wait_key *key = &wait->slot.labels.key;
	struct holder_seen *seen = round->holders, *end = seen + round->holder_count;

	while (seen < end && (seen->holder != key->holder || seen->lock != key->lock))
		seen++;
	if (seen == round->holders + LOOKS_MAX)
		return;
	if (seen == end) {
		*seen = (struct holder_seen){ key->holder, key->lock,
					      take_holder_stack(round->tracker, wait) };
		round->holder_count++;
	}
	key->holder_stack = seen->stack ?: key->holder_stack;
}

static void look_into(struct round *round, struct tracked_wait *wait, uint64_t now)
{
	struct tracker *tracker = round->tracker;
	bool spins = wait->slot_index < tracker->maps->sizes.cpus * BUCKET_SLOTS;
	uint64_t age = now - wait->slot.start;

	if (age < CHECK_AGE_MIN || round->checks == LOOKS_MAX)
		return;
	round->checks++;
	wait->doubts =
		(spins ? spin_is_doubtful(tracker, wait) : sleep_is_doubtful(tracker, wait)) ?
			wait->doubts + 1 :
			0;
	if (wait->doubts >= DOUBTS_MAX)
		tracker_abandon(tracker, wait);
	if (!wait->doubts)
		wait->next_look = now + (age < LOOK_GAP_MAX ? age : LOOK_GAP_MAX);
}

void stale_waits_drop(struct tracker *tracker, uint64_t now)
{
	struct round round = { .tracker = tracker };
	size_t count = tracker->waits.count;

	now = wait_maps_hook_time(tracker->maps, now);
	/* From another wait each time, so that all get their turn. */
	for (size_t i = 0, first = count ? hash_add(HASH_SEED, now) % count : 0; i < count; i++) {
		struct tracked_wait *wait = &tracker->waits.items[(first + i) % count];
		const struct wait_key *key = &wait->slot.labels.key;
		bool due = wait->next_look <= now;

		if (!tracker_is_open(tracker, wait))
			continue;
		/* A holder shows its stack only while it is off the CPU, which may be seldom. */
		if (!id_is_fixed(key->holder) && (due || !key->holder_stack))
			find_holder_stack(&round, wait);
		if (due)
			look_into(&round, wait, now);
	}
}
