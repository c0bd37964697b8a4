// SPDX-License-Identifier: MIT
#include "bpf/waits/preexisting.h"

#include <errno.h>
#include <unistd.h>

#include "bpf/core/source.h"
#include "model/base/clock.h"

/* A shorter uninterruptible sleep is most likely ordinary I/O. */
#define BLOCKED_AGE_MIN SECOND

struct search {
	struct preexisting *preexisting;
	void *recoveries[WAIT_SOURCES];
};

static void describe_waiter(struct preexisting *preexisting, const struct task_snapshot *task,
			    enum frames_source frames, struct wait_labels *labels)
{
	labels->task = task->label;
	labels->key.task = task->id;
	labels->key.cgroup = task->cgroup;
	if (labels->key.stack == ID_NONE)
		labels->key.stack = stack_names_add(&preexisting->builder->stacks, task->frames,
						    task->frame_count, frames);
	labels->key.cpu = (uint16_t)task->cpu;
	labels->key.flags |= WAIT_SLEPT | WAIT_AT_LEAST;
}

/* If the task has not woken by the second look, the wait's end will find the slot. */
bool preexisting_open_slot(struct preexisting *preexisting, const struct task_snapshot *task,
			   enum wait_source source, const struct wait_labels *labels)
{
	uint64_t state = slot_open_state(source, task->thread, labels->lock.address), *word;
	uint64_t now = wait_maps_hook_time(preexisting->maps, clock_now());
	struct slot slot = { .start = now - task->idle - 1, .labels = *labels };
	struct task_snapshot again = *task;
	int err = 0;

	if (!task->frame_count)
		err = task_iterator_one(preexisting->tracer, task->label.tid, &again);
	if (err)
		return err == -ESRCH;
	describe_waiter(preexisting, &again, sources[source]->recovered_frames, &slot.labels);

	word = wait_maps_add_sleeper(preexisting->maps, state, &slot);
	if (!word)
		return false;
	err = task_iterator_one(preexisting->tracer, task->label.tid, &again);
	if (err || again.switches != task->switches || again.state != task->state || again.on_cpu)
		shared_replace(word, state, SLOT_FREE);
	return !err || err == -ESRCH;
}

static int keep_blocked(struct preexisting *preexisting, const struct task_snapshot *task)
{
	struct blocked_task blocked = {
		.labels.key = { .type = TYPE_UNKNOWN, .flags = WAIT_LOCK_UNKNOWN },
		.since = clock_now() - task->idle,
		.switches = task->switches,
	};

	describe_waiter(preexisting, task, FRAMES_OF_TASK, &blocked.labels);
	if (idmap_intern(&preexisting->index, task->id, preexisting->tasks.count) == IDMAP_NONE)
		return -ENOMEM;
	return array_push(&preexisting->tasks, blocked);
}

static int examine_task(const struct task_snapshot *task, void *context)
{
	struct search *search = context;
	struct preexisting *preexisting = search->preexisting;
	type_set wanted = preexisting->tracer->programs->rodata->scope_types;
	bool blocked = task_state_is_blocked(task->state);

	if (!task->in_scope || task->on_cpu || !(blocked || task->state & TASK_INTERRUPTIBLE) ||
	    wait_maps_has_sleeper(preexisting->maps, task->thread))
		return 0;
	for (enum wait_source source = 0; source < WAIT_SOURCES; source++) {
		struct wait_labels labels = { .key.task = task->id };

		if (search->recoveries[source] &&
		    sources[source]->recover(search->recoveries[source], task, &labels)) {
			if (!type_set_has(wanted, labels.key.type) ||
			    preexisting_open_slot(preexisting, task, source, &labels))
				return 0;
			break;
		}
		if (labels.key.flags & WAIT_LOCK_UNKNOWN)
			break;
	}
	return blocked && task->idle >= BLOCKED_AGE_MIN ? keep_blocked(preexisting, task) : 0;
}

int preexisting_find(struct preexisting *preexisting, struct machine *machine)
{
	struct search search = { .preexisting = preexisting };
	struct task_snapshot own;
	int err;

	for_each_used_source(source, preexisting->tracer)
		if (sources[source]->recovery_new)
			search.recoveries[source] =
				sources[source]->recovery_new(preexisting->tracer);
	err = task_iterator_all(preexisting->tracer, examine_task, &search);
	if (err && err != -ENOMEM) {
		machine_feature(
			machine, "blocked tasks", SUPPORT_MISSING,
			"Waits older than locktop and holders' stacks are missing: the kernel's task iterator does not work here.");
		err = 0;
	} else if (task_iterator_one(preexisting->tracer, (uint32_t)gettid(), &own) ==
		   -EOPNOTSUPP) {
		machine_feature(
			machine, "blocked tasks", SUPPORT_LIMITED,
			"Tasks that were blocked before the start are listed without their locks, and holders have no stacks. Both need Linux 6.1 or later.");
	} else if (source_is_used(preexisting->tracer, SOURCE_CONTENTION) &&
		   !search.recoveries[SOURCE_CONTENTION]) {
		machine_feature(
			machine, "blocked tasks", SUPPORT_LIMITED,
			"Tasks that were blocked before the start are listed without their locks. Finding the locks needs x86-64 or arm64, and no lockdown.");
	} else {
		machine_feature(
			machine, "blocked tasks", SUPPORT_FULL,
			"Waits older than locktop are found, and holders' stacks are taken.");
	}
	for_each_used_source(source, preexisting->tracer)
		if (sources[source]->recovery_free)
			sources[source]->recovery_free(search.recoveries[source]);
	return err;
}

static int mark_if_still_blocked(const struct task_snapshot *task, void *context)
{
	struct preexisting *preexisting = context;
	uint32_t at = idmap_get(&preexisting->index, task->id);

	if (at != IDMAP_NONE)
		preexisting->tasks.items[at].still_blocked =
			task_state_is_blocked(task->state) &&
			task->switches == preexisting->tasks.items[at].switches;
	return 0;
}

void preexisting_keep(const struct preexisting *preexisting)
{
	array_for_each(task, &preexisting->tasks)
		stack_names_use(&preexisting->builder->stacks, task->labels.key.stack);
}

void preexisting_report(struct preexisting *preexisting, uint64_t now)
{
	bool any = false;

	if (!preexisting->tasks.count ||
	    task_iterator_all(preexisting->tracer, mark_if_still_blocked, preexisting))
		return;
	array_for_each(task, &preexisting->tasks) {
		if (task->still_blocked)
			builder_add_open(preexisting->builder, &task->labels,
					 &(struct open_wait){ .key = task->labels.key,
							      .age = now - task->since });
		any |= task->still_blocked;
		task->still_blocked = false;
	}
	if (!any)
		preexisting_free(preexisting);
}

void preexisting_free(struct preexisting *preexisting)
{
	array_free(&preexisting->tasks);
	idmap_free(&preexisting->index);
}
