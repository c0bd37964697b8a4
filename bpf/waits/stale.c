// SPDX-License-Identifier: MIT
#include "bpf/waits/stale.h"

#include <errno.h>

#include "bpf/kernel/memory.h"
#include "bpf/kernel/task_iterator.h"
#include "model/base/clock.h"

/* A look at a task takes about 0.1 ms. */
#define LOOKS_MAX 8
#define AUDIT_AGE_MIN (50 * MILLISECOND)
#define LOOK_GAP_MAX (10 * SECOND)

/* A stack can be torn by a wake-up, so one look proves nothing. */
#define DOUBTS_MAX 2

/* A sleeping task's stack leaves out scheduler functions, which the caller itself may be. */
#define TELLING_FRAMES 4

struct holder_seen {
	uint64_t holder, lock, stack;
};

struct round {
	struct watch *watch;
	struct holder_seen holders[LOOKS_MAX];
	size_t holder_count, audits;
};

/* Whether @progress, a count that cannot change during the wait, has since the last look. */
static bool has_moved(struct watched *wait, uint64_t progress)
{
	bool moved = wait->looked && progress != wait->progress;

	if (!wait->looked)
		wait->progress = progress;
	wait->looked = true;
	return moved;
}

static bool spin_is_doubtful(struct watch *watch, struct watched *wait)
{
	uint64_t runqueue = shared_load(&watch->tables->cpus[wait->place / RACK_SLOTS].runqueue);
	long switches = layout_offset(&watch->tracer->types, "rq", "nr_switches");
	struct census_entry task;
	int err;

	if (watch->tracer->can_read && runqueue && switches >= 0)
		return has_moved(wait, peek_word(watch->tracer, runqueue + (uint64_t)switches));
	err = census_one(watch->tracer, wait->slot.labels.task.tid, &task);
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

static bool sleeps_elsewhere(struct watch *watch, const struct watched *wait,
			     const struct census_entry *task)
{
	struct stack_names *stacks = &watch->harvest->stacks;
	const struct name *stack = stack_names_use(stacks, wait->slot.labels.key.stack);
	bool elsewhere;
	char *now;

	if (!stack || !task->frame_count ||
	    task->frame_count >= watch->tracer->programs->rodata->stack_frames ||
	    stacks->depth < TELLING_FRAMES ||
	    !strncmp(stack->text, FRAMES_NO_SYMBOLS, strlen(FRAMES_NO_SYMBOLS)))
		return false;
	now = frames_describe(watch->tracer->symbols, task->frames, task->frame_count,
			      FRAMES_OF_TASK, STACK_FRAMES_MAX);
	elsewhere = now && !shares_a_frame(stack->text, now);
	free(now);
	return elsewhere;
}

static bool sleep_is_doubtful(struct watch *watch, struct watched *wait)
{
	struct census_entry task;
	int err = census_one(watch->tracer, wait->slot.labels.task.tid, &task);
	bool moved;

	if (err)
		return err == -ESRCH;
	if (task.id != wait->slot.labels.key.task)
		return true;
	/* User time can be booked late once, but not twice. */
	moved = has_moved(wait, task.user_time);
	wait->progress = task.user_time;
	return moved || sleeps_elsewhere(watch, wait, &task);
}

/* The stack counts only if its task holds the lock both before and after it is taken. */
static uint64_t take_holder_stack(struct watch *watch, const struct watched *wait)
{
	const struct wait_labels *labels = &wait->slot.labels;
	struct census_entry task;
	struct wait_labels before, after;

	watch_find_holder(watch, wait, &before);
	if (before.key.holder != labels->key.holder ||
	    census_one(watch->tracer, labels->holder.tid, &task) || task.id != labels->key.holder)
		return ID_NONE;
	watch_find_holder(watch, wait, &after);
	return after.key.holder == task.id ? stack_names_add(&watch->harvest->stacks, task.frames,
							     task.frame_count, FRAMES_OF_WAITER) :
					     ID_NONE;
}

static void find_holder_stack(struct round *round, struct watched *wait)
{
	struct wait_key *key = &wait->slot.labels.key;
	struct holder_seen *seen = round->holders, *end = seen + round->holder_count;

	while (seen < end && (seen->holder != key->holder || seen->lock != key->lock))
		seen++;
	if (seen == round->holders + LOOKS_MAX)
		return;
	if (seen == end) {
		*seen = (struct holder_seen){ key->holder, key->lock,
					      take_holder_stack(round->watch, wait) };
		round->holder_count++;
	}
	key->holder_stack = seen->stack ?: key->holder_stack;
}

static void look_into(struct round *round, struct watched *wait, uint64_t now)
{
	struct watch *watch = round->watch;
	bool spins = wait->place < watch->tables->sizes.cpus * RACK_SLOTS;
	uint64_t age = now - wait->slot.start;

	if (age < AUDIT_AGE_MIN || round->audits == LOOKS_MAX)
		return;
	round->audits++;
	wait->doubts = (spins ? spin_is_doubtful(watch, wait) : sleep_is_doubtful(watch, wait)) ?
			       wait->doubts + 1 :
			       0;
	if (wait->doubts >= DOUBTS_MAX)
		watch_abandon(watch, wait);
	if (!wait->doubts)
		wait->next_look = now + (age < LOOK_GAP_MAX ? age : LOOK_GAP_MAX);
}

void audit_waits(struct watch *watch, uint64_t now)
{
	struct round round = { .watch = watch };
	size_t count = watch->waits.count;

	now = tables_hook_time(watch->tables, now);
	/* From another wait each time, so that all get their turn. */
	for (size_t i = 0, first = count ? hash_add(HASH_SEED, now) % count : 0; i < count; i++) {
		struct watched *wait = &watch->waits.items[(first + i) % count];
		const struct wait_key *key = &wait->slot.labels.key;
		bool due = wait->next_look <= now;

		if (!watch_is_open(watch, wait))
			continue;
		/* A holder shows its stack only while it is off the CPU, which may be seldom. */
		if (!id_is_fixed(key->holder) && (due || !key->holder_stack))
			find_holder_stack(&round, wait);
		if (due)
			look_into(&round, wait, now);
	}
}
