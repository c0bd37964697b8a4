// SPDX-License-Identifier: MIT
#include "bpf/waits/stale.h"

#include <errno.h>

#include "bpf/core/source.h"
#include "bpf/kernel/memory.h"
#include "model/base/clock.h"

/* The most waits that one drain checks. Each check costs about 0.1 ms. */
#define CHECKS_MAX 8
#define CHECK_AGE_MIN (50 * MILLISECOND)
#define CHECK_GAP_MAX (10 * SECOND)

/* A wake-up can garble a stack as it is read, so a wait must fail this many checks in a row. */
#define FAILED_CHECKS_MAX 2

/* A sleeper's stack omits scheduler functions, which may include the wait's caller. */
#define FRAMES_COMPARED 4

/* Whether @progress has changed since it was noted. */
static bool has_moved(struct tracked_wait *wait, uint64_t progress)
{
	bool moved = wait->checked && progress != wait->progress;

	if (!wait->checked)
		wait->progress = progress;
	wait->checked = true;
	return moved;
}

/* A task that spins with preemption off keeps its CPU until the wait ends. */
static bool cpu_has_switched(struct tracker *tracker, struct tracked_wait *wait)
{
	uint64_t runqueue = wait_maps_runqueue(tracker->maps, wait->slot.labels.key.cpu);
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
	for (int i = 0; i < FRAMES_COMPARED && *frames; i++) {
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
	    stacks->depth < FRAMES_COMPARED ||
	    !strncmp(stack->text, FRAMES_NO_SYMBOLS, strlen(FRAMES_NO_SYMBOLS)))
		return false;
	now = frames_describe(tracker->tracer->symbols, task->frames, task->frame_count,
			      FRAMES_OF_TASK, STACK_FRAMES_MAX);
	elsewhere = now && !shares_a_frame(stack->text, now);
	free(now);
	return elsewhere;
}

static bool sleeper_has_run(struct tracker *tracker, struct tracked_wait *wait)
{
	struct task_snapshot task;
	int err = task_iterator_one(tracker->tracer, wait->slot.labels.task.tid, &task);
	bool moved;

	if (err)
		return err == -ESRCH;
	if (task.id != wait->slot.labels.key.task)
		return true;
	/* The kernel may account user time late, but only once, so each check starts afresh. */
	moved = has_moved(wait, task.user_time);
	wait->progress = task.user_time;
	return moved || (!source_of(wait->slot.labels.key.type)->waits_outlast_stops &&
			 sleeps_elsewhere(tracker, wait, &task));
}

bool stale_task_has_moved_on(struct tracker *tracker, struct tracked_wait *wait)
{
	return wait_types[wait->slot.labels.key.type].never_sleeps ?
		       cpu_has_switched(tracker, wait) :
		       sleeper_has_run(tracker, wait);
}

void stale_waits_drop(struct tracker *tracker, uint64_t now)
{
	size_t checks = 0;

	now = wait_maps_hook_time(tracker->maps, now);
	for (size_t turn = 0; turn < tracker->waits.count && checks < CHECKS_MAX; turn++) {
		struct tracked_wait *wait = tracker_in_turn(tracker, turn, now);
		uint64_t age = now - wait->slot.start;

		if (wait->next_check > now || age < CHECK_AGE_MIN ||
		    !tracker_is_open(tracker, wait))
			continue;
		checks++;
		if (!source_of(wait->slot.labels.key.type)->seems_over(tracker, wait)) {
			wait->failed_checks = 0;
			wait->next_check = now + (age < CHECK_GAP_MAX ? age : CHECK_GAP_MAX);
		} else if (++wait->failed_checks >= FAILED_CHECKS_MAX) {
			tracker_abandon(tracker, wait);
		}
	}
}
