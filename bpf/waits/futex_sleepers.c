// SPDX-License-Identifier: MIT
#include "bpf/waits/futex_sleepers.h"

#include <errno.h>

#include "model/base/clock.h"
#include "model/programs/futex_sleeper.h"
#include "model/programs/reader.h"

/* Beyond this many sleepers, only the likely ones are kept. */
#define UNLIKELY_MAX 32768

/* The most processes that one drain has opened although none of their sleepers is likely. */
#define UNLIKELY_PER_DRAIN 64

/*
 * A sleeper is likely if the value that it sleeps on suggests a lock. The others of a process are
 * asked about one after another, and only for as long as the answers leave any hope.
 */
struct found_sleeper {
	struct user_task seen;
	uint64_t id, switches;
	struct task_label label;
	bool is_likely, is_due;
};

static int note_sleeper(const struct task_snapshot *task, void *context)
{
	struct futex_sleepers *sleepers = context;
	struct found_sleeper found = { .id = task->id,
				       .switches = task->switches,
				       .label = task->label };

	if (!task->in_scope || task->on_cpu || !(task->state & TASK_INTERRUPTIBLE) ||
	    builder_is_own_holder(sleepers->tracker->builder, TYPE_USER_MUTEX, &task->label) ||
	    !task_read_user(sleepers->tracker->tracer, task, &found.seen) ||
	    !found.seen.call.address ||
	    wait_maps_has_sleeper(sleepers->tracker->maps, task->thread))
		return 0;
	found.is_due = found.is_likely =
		lock_rules_value_suggests_lock(found.seen.call.operation, found.seen.call.expected);
	return found.is_likely || sleepers->found.count < UNLIKELY_MAX ?
		       array_push(&sleepers->found, found) :
		       0;
}

static int by_process(const void *a, const void *b)
{
	const struct found_sleeper *left = a, *right = b;

	return (left->seen.instance > right->seen.instance) -
	       (left->seen.instance < right->seen.instance);
}

/* The next unlikely sleeper of the process of @sleeper, or NULL. */
static struct found_sleeper *next_unlikely(const struct futex_sleepers *sleepers,
					   struct found_sleeper *sleeper)
{
	struct found_sleeper *end = sleepers->found.items + sleepers->found.count;

	for (struct found_sleeper *next = sleeper + 1;
	     next < end && next->seen.instance == sleeper->seen.instance; next++)
		if (!next->is_likely)
			return next;
	return NULL;
}

static bool ask(const struct futex_sleepers *sleepers, struct found_sleeper *sleeper)
{
	const struct user_task *seen = &sleeper->seen;
	const struct futex_sleeper question = { .address = seen->call.address,
						.operation = seen->call.operation,
						.expected = seen->call.expected,
						.registers = seen->registers };

	sleeper->is_due = !reader_ask(
		sleepers->tracker->builder->reader,
		&(struct reader_message){ .kind = READ_SLEEPER,
					  .pid = sleeper->label.pid,
					  .instance = seen->instance,
					  .id = (uint64_t)(sleeper - sleepers->found.items),
					  .payload = &question,
					  .size = sizeof(question) });
	return !sleeper->is_due;
}

static void open_wait(struct futex_sleepers *sleepers, const struct found_sleeper *sleeper,
		      const struct sleeper_lock *lock)
{
	struct tracker *tracker = sleepers->tracker;
	struct wait_labels labels = { .lock = sleeper->seen.futex };
	const struct user_stack stack = { .id = user_site_id(sleeper->seen.instance, lock->frames,
							     lock->frame_count, UNWIND_FRAMES_MAX),
					  .instance = sleeper->seen.instance,
					  .pid = sleeper->label.pid,
					  .count = lock->frame_count,
					  .frames = lock->frames,
					  .whole = lock->whole,
					  .at_lock = true };
	struct task_snapshot task;

	user_lock_apply(&labels, &lock->verdict, lock->address);
	if (!type_set_has(tracker->tracer->programs->rodata->scope_types, labels.key.type) ||
	    task_iterator_one(tracker->tracer, sleeper->label.tid, &task) ||
	    task.id != sleeper->id || task.switches != sleeper->switches || task.on_cpu ||
	    !(task.state & TASK_INTERRUPTIBLE) || wait_maps_has_sleeper(tracker->maps, task.thread))
		return;
	unwinding_add(&tracker->builder->stacks.unwinding, &stack);
	labels.key.stack = stack.id;
	labels.time = wait_maps_hook_time(tracker->maps, clock_now());
	preexisting_open_slot(sleepers->preexisting, &task, SOURCE_USER_LOCKS, &labels);
	tracker->quiet_scans = 0;
}

static void receive_answer(void *context, const struct reader_message *reply)
{
	struct futex_sleepers *sleepers = context;
	const struct sleeper_lock *lock = reply->payload;
	struct found_sleeper *sleeper = &sleepers->found.items[reply->id], *next;
	bool judged = reply->size == sizeof(*lock) && lock->frame_count <= UNWIND_FRAMES_MAX;

	if (reply->err == -ETIMEDOUT) {
		sleeper->is_due = true;
		return;
	}
	if (judged && lock->verdict.kind != USER_LOCK_NONE && lock->verdict.kind < USER_LOCK_KINDS)
		open_wait(sleepers, sleeper, lock);
	next = judged && !sleeper->is_likely ? next_unlikely(sleepers, sleeper) : NULL;
	if (next)
		ask(sleepers, next);
	else
		sleepers->unanswered--;
}

int futex_sleepers_find(struct futex_sleepers *sleepers, struct preexisting *preexisting,
			struct tracker *tracker)
{
	uint64_t instance = 0;

	*sleepers = (struct futex_sleepers){ .preexisting = preexisting, .tracker = tracker };
	if (!tracker->builder->reader || !tracker->tracer->programs->links.on_user_switch)
		return 0;
	reader_listen(tracker->builder->reader, READ_SLEEPER, receive_answer, sleepers);
	/* preexisting_find() has already told the user if the iterator does not work. */
	if (task_iterator_scope(tracker->tracer, note_sleeper, sleepers) == -ENOMEM)
		return -ENOMEM;
	if (sleepers->found.count)
		qsort(sleepers->found.items, sleepers->found.count, sizeof(struct found_sleeper),
		      by_process);
	array_for_each(sleeper, &sleepers->found) {
		if (!sleeper->is_likely && sleeper->seen.instance != instance) {
			instance = sleeper->seen.instance;
			sleeper->is_due = true;
		}
		sleepers->unanswered += sleeper->is_due;
	}
	futex_sleepers_ask(sleepers);
	reader_work(tracker->builder->reader, 0);
	return 0;
}

void futex_sleepers_ask(struct futex_sleepers *sleepers)
{
	size_t unlikely = 0;

	if (!sleepers->unanswered)
		futex_sleepers_free(sleepers);
	array_for_each(sleeper, &sleepers->found)
		if (sleeper->is_due && sleeper->is_likely && !ask(sleepers, sleeper))
			return;
	array_for_each(sleeper, &sleepers->found)
		if (sleeper->is_due &&
		    (unlikely++ == UNLIKELY_PER_DRAIN || !ask(sleepers, sleeper)))
			return;
}

void futex_sleepers_free(struct futex_sleepers *sleepers)
{
	array_free(&sleepers->found);
}
