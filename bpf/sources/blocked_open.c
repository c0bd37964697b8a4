// SPDX-License-Identifier: MIT
#include "bpf/sources/blocked_open.h"

#include <errno.h>

/* A look at one task costs about 0.1 ms. For more than this many, all tasks are listed at once. */
#define SINGLE_LOOKS_MAX 16

struct search {
	struct tracker *tracker;
	struct idmap pending; /* the index of each wait, by its task's id */
};

void blocked_find_object(struct tracer *tracer, const struct task_snapshot *task,
			 struct wait_labels *labels)
{
	struct programs *programs = tracer->programs;

	programs->bss->sleeper_query = task->address;
	if (!tracer->can_read || !tracer_run(programs->progs.read_sleeper))
		return;
	labels->key.type = programs->bss->sleeper_result.key.type;
	labels->key.lock = programs->bss->sleeper_result.key.lock;
	labels->lock = programs->bss->sleeper_result.lock;
}

/* What was read belongs to the wait only if that is still open afterwards. */
static int describe(const struct task_snapshot *task, void *context)
{
	struct search *search = context;
	struct tracker *tracker = search->tracker;
	uint32_t at = idmap_get(&search->pending, task->id);
	struct tracked_wait *wait;
	struct wait_labels labels;

	if (at == IDMAP_NONE || !task->frame_count)
		return 0;
	wait = &tracker->waits.items[at];
	labels = wait->slot.labels;
	blocked_find_object(tracker->tracer, task, &labels);
	if (!tracker_is_open(tracker, wait))
		return 0;
	labels.key.stack = stack_names_add(&tracker->builder->stacks, task->frames,
					   task->frame_count, FRAMES_OF_SLEEPER);
	stack_names_classify(&tracker->builder->stacks, &labels.key);
	wait->slot.labels = labels;
	return 0;
}

static bool is_pending(const struct tracker *tracker, const struct tracked_wait *wait,
		       uint64_t time)
{
	const struct wait_labels *labels = &wait->slot.labels;

	/* The iterator does not reach a task outside our PID namespace. */
	return wait_key_class(&labels->key) == CLASS_BLOCKED && labels->key.stack == ID_NONE &&
	       wait->slot.start <= time && labels->task.tid && tracker_is_open(tracker, wait);
}

void blocked_describe_open(struct tracker *tracker, uint64_t time)
{
	struct search search = { .tracker = tracker };
	uint32_t tids[SINGLE_LOOKS_MAX];
	struct task_snapshot task;
	size_t count = 0;
	bool all;

	array_for_each(wait, &tracker->waits) {
		if (!is_pending(tracker, wait, time))
			continue;
		idmap_intern(&search.pending, wait->slot.labels.key.task,
			     (size_t)(wait - tracker->waits.items));
		tids[count++ % SINGLE_LOOKS_MAX] = wait->slot.labels.task.tid;
	}
	all = count > SINGLE_LOOKS_MAX;
	for (size_t i = 0; !all && i < count; i++) {
		int err = task_iterator_one(tracker->tracer, tids[i], &task);

		if (!err)
			describe(&task, &search);
		all = err == -EOPNOTSUPP;
	}
	if (all)
		task_iterator_all(tracker->tracer, describe, &search);
	idmap_free(&search.pending);
}

void blocked_keep_description(struct wait_labels *labels, const struct wait_labels *old)
{
	if (old->key.stack == ID_NONE)
		return;
	labels->key.stack = old->key.stack;
	labels->key.type = old->key.type;
	labels->key.lock = old->key.lock;
	labels->lock = old->lock;
}
