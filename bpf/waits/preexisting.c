// SPDX-License-Identifier: MIT
#include "bpf/waits/preexisting.h"

#include <errno.h>
#include <unistd.h>

#include "bpf/sources/contention_recover.h"
#include "model/base/clock.h"

/* A shorter uninterruptible sleep is most likely ordinary I/O. */
#define BLOCKED_AGE_MIN SECOND

struct finding {
	struct preexisting *preexisting;
	struct recovery recovery;
	bool provable;
};

static struct wait_labels labels_of(struct preexisting *preexisting,
				    const struct task_snapshot *task, enum frames_source source)
{
	return (struct wait_labels){
		.key = {
			.task = task->id,
			.cgroup = task->cgroup,
			.stack = stack_names_add(&preexisting->builder->stacks, task->frames, task->frame_count, source),
			.cpu = (uint16_t)task->cpu,
			.type = TYPE_UNKNOWN,
			.flags = WAIT_SLEPT | WAIT_AT_LEAST,
		},
		.task = task->label,
	};
}

static void describe_lock(struct tracer *tracer, const struct proof *proof,
			  struct wait_labels *labels)
{
	struct programs *programs = tracer->programs;

	programs->bss->lock_question.label.address = proof->lock;
	tracer_run(programs->progs.identify_lock);
	labels->lock = programs->bss->lock_question.label;
	labels->key.lock = programs->bss->lock_answer;
	labels->key.type = (uint8_t)proof->type;

	programs->bss->holder_question = *labels;
	tracer_run(programs->progs.read_holder);
	*labels = programs->bss->holder_question;
}

/*
 * A task that has not run between the two looks was waiting all along, and its end will find the
 * slot. Returns false if there is no slot, or no way to look.
 */
static bool seed(struct preexisting *preexisting, const struct task_snapshot *task,
		 const struct proof *proof)
{
	uint64_t state = slot_open_state(task->thread, proof->lock), *word;
	struct task_snapshot again = *task;
	struct slot slot = { .start = wait_maps_hook_time(preexisting->maps, clock_now()) -
				      task->idle - 1 };
	int err = task->frame_count ?
			  0 :
			  task_iterator_one(preexisting->tracer, task->label.tid, &again);

	if (err)
		return err == -ESRCH;
	slot.labels = labels_of(preexisting, &again, FRAMES_OF_WAITER);
	describe_lock(preexisting->tracer, proof, &slot.labels);

	word = wait_maps_add_sleeper(preexisting->maps, state, &slot);
	if (!word)
		return false;
	err = task_iterator_one(preexisting->tracer, task->label.tid, &again);
	if (err || again.switches != task->switches || again.on_cpu)
		shared_replace(word, state, SLOT_FREE);
	return !err || err == -ESRCH;
}

static int keep_blocked(struct preexisting *preexisting, const struct task_snapshot *task)
{
	struct blocked_task blocked_task = {
		.labels = labels_of(preexisting, task, FRAMES_OF_TASK),
		.since = clock_now() - task->idle,
		.switches = task->switches,
	};

	blocked_task.labels.key.flags |= WAIT_LOCK_UNKNOWN;
	if (idmap_intern(&preexisting->index, task->id, preexisting->tasks.count) == IDMAP_NONE)
		return -ENOMEM;
	return array_push(&preexisting->tasks, blocked_task);
}

static int consider(const struct task_snapshot *task, void *context)
{
	struct finding *finding = context;
	struct preexisting *preexisting = finding->preexisting;
	struct proof proof;

	if (!task->in_scope || task->on_cpu ||
	    !(task_state_is_blocked(task->state) || task->state & TASK_INTERRUPTIBLE) ||
	    wait_maps_has_sleeper(preexisting->maps, task->thread))
		return 0;
	if (finding->provable && recovery_prove(&finding->recovery, task, &proof) &&
	    (!(preexisting->tracer->programs->rodata->scope_types & TYPE_BIT(proof.type)) ||
	     seed(preexisting, task, &proof)))
		return 0;
	return task_state_is_blocked(task->state) && task->idle >= BLOCKED_AGE_MIN ?
		       keep_blocked(preexisting, task) :
		       0;
}

int preexisting_find(struct preexisting *preexisting, struct machine *machine)
{
	struct finding finding = { .preexisting = preexisting };
	struct task_snapshot own;
	int err;

	finding.provable = recovery_start(&finding.recovery, preexisting->tracer);
	err = task_iterator_all(preexisting->tracer, consider, &finding);
	if (err && err != -ENOMEM) {
		machine_feature(
			machine, "blocked tasks", SUPPORT_MISSING,
			"Waits older than locktop and holders' stacks are missing: the kernel's task iterator does not work here.");
		err = 0;
	} else if (task_iterator_one(preexisting->tracer, (uint32_t)gettid(), &own) ==
		   -EOPNOTSUPP) {
		machine_feature(
			machine, "blocked tasks", SUPPORT_LIMITED,
			"Tasks that were blocked before the start are listed without their locks, and holders have no stacks. Those take Linux 6.1.");
	} else if (!finding.provable) {
		machine_feature(
			machine, "blocked tasks", SUPPORT_LIMITED,
			"Tasks that were blocked before the start are listed without their locks. Those take x86-64 or arm64, and no lockdown.");
	} else {
		machine_feature(
			machine, "blocked tasks", SUPPORT_FULL,
			"Waits older than locktop are found, and holders' stacks are taken.");
	}
	recovery_free(&finding.recovery);
	return err;
}

static int recognise(const struct task_snapshot *task, void *context)
{
	struct preexisting *preexisting = context;
	uint32_t at = idmap_get(&preexisting->index, task->id);

	if (at != IDMAP_NONE)
		preexisting->tasks.items[at].seen =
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
	    task_iterator_all(preexisting->tracer, recognise, preexisting))
		return;
	array_for_each(task, &preexisting->tasks) {
		if (task->seen)
			builder_add_open(preexisting->builder, &task->labels,
					 &(struct open_wait){ .key = task->labels.key,
							      .age = now - task->since });
		any |= task->seen;
		task->seen = false;
	}
	if (!any)
		preexisting_free(preexisting);
}

void preexisting_free(struct preexisting *preexisting)
{
	array_free(&preexisting->tasks);
	idmap_free(&preexisting->index);
}
