// SPDX-License-Identifier: MIT
#include "bpf/waits/preexisting.h"

#include <errno.h>
#include <unistd.h>

#include "bpf/sources/contention_recover.h"
#include "model/base/clock.h"

/* A shorter uninterruptible sleep is most likely ordinary I/O. */
#define UNPROVEN_AGE_MIN SECOND

struct finding {
	struct blocked *blocked;
	struct sleepers sleepers;
	bool provable;
};

static struct wait_labels labels_of(struct blocked *blocked, const struct census_entry *task,
				    enum frames_source source)
{
	return (struct wait_labels){
		.key = {
			.task = task->id,
			.cgroup = task->cgroup,
			.stack = stack_names_add(&blocked->harvest->stacks, task->frames, task->frame_count, source),
			.cpu = (uint16_t)task->cpu,
			.type = LOCK_UNKNOWN,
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
	tracer_run(programs->progs.ask_holder);
	*labels = programs->bss->holder_question;
}

/*
 * A task that has not run between the two looks was waiting all along, and its end will find the
 * slot. Returns false if there is no slot, or no way to look.
 */
static bool seed(struct blocked *blocked, const struct census_entry *task,
		 const struct proof *proof)
{
	uint64_t state = slot_open_state(task->thread, proof->lock), *word;
	struct census_entry again = *task;
	struct slot slot = { .start = tables_hook_time(blocked->tables, clock_now()) - task->idle -
				      1 };
	int err = task->frame_count ? 0 : census_one(blocked->tracer, task->label.tid, &again);

	if (err)
		return err == -ESRCH;
	slot.labels = labels_of(blocked, &again, FRAMES_OF_WAITER);
	describe_lock(blocked->tracer, proof, &slot.labels);

	word = tables_add_sleeper(blocked->tables, state, &slot);
	if (!word)
		return false;
	err = census_one(blocked->tracer, task->label.tid, &again);
	if (err || again.switches != task->switches || again.on_cpu)
		shared_replace(word, state, SLOT_FREE);
	return !err || err == -ESRCH;
}

static int keep_unproven(struct blocked *blocked, const struct census_entry *task)
{
	struct unproven unproven = {
		.labels = labels_of(blocked, task, FRAMES_OF_TASK),
		.since = clock_now() - task->idle,
		.switches = task->switches,
	};

	unproven.labels.key.flags |= WAIT_UNPROVEN;
	if (idmap_intern(&blocked->index, task->id, blocked->tasks.count) == IDMAP_NONE)
		return -ENOMEM;
	return array_push(&blocked->tasks, unproven);
}

static int consider(const struct census_entry *task, void *context)
{
	struct finding *finding = context;
	struct blocked *blocked = finding->blocked;
	struct proof proof;

	if (!task->in_scope || task->on_cpu ||
	    !(census_is_blocked(task->state) || task->state & TASK_INTERRUPTIBLE) ||
	    tables_has_sleeper(blocked->tables, task->thread))
		return 0;
	if (finding->provable && sleepers_prove(&finding->sleepers, task, &proof) &&
	    (!(blocked->tracer->programs->rodata->scope_types & 1U << proof.type) ||
	     seed(blocked, task, &proof)))
		return 0;
	return census_is_blocked(task->state) && task->idle >= UNPROVEN_AGE_MIN ?
		       keep_unproven(blocked, task) :
		       0;
}

int blocked_find(struct blocked *blocked, struct machine *machine)
{
	struct finding finding = { .blocked = blocked };
	struct census_entry own;
	int err;

	finding.provable = sleepers_start(&finding.sleepers, blocked->tracer);
	err = census_all(blocked->tracer, consider, &finding);
	if (err && err != -ENOMEM) {
		machine_feature(
			machine, "blocked tasks", SUPPORT_MISSING,
			"Waits older than locktop and holders' stacks are missing: the kernel's task iterator does not work here.");
		err = 0;
	} else if (census_one(blocked->tracer, (uint32_t)gettid(), &own) == -EOPNOTSUPP) {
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
	sleepers_free(&finding.sleepers);
	return err;
}

static int recognise(const struct census_entry *task, void *context)
{
	struct blocked *blocked = context;
	uint32_t at = idmap_get(&blocked->index, task->id);

	if (at != IDMAP_NONE)
		blocked->tasks.items[at].seen = census_is_blocked(task->state) &&
						task->switches == blocked->tasks.items[at].switches;
	return 0;
}

void blocked_keep(const struct blocked *blocked)
{
	array_for_each(task, &blocked->tasks)
		stack_names_use(&blocked->harvest->stacks, task->labels.key.stack);
}

void blocked_report(struct blocked *blocked, uint64_t now)
{
	bool any = false;

	if (!blocked->tasks.count || census_all(blocked->tracer, recognise, blocked))
		return;
	array_for_each(task, &blocked->tasks) {
		if (task->seen)
			harvest_add_open(blocked->harvest, &task->labels,
					 &(struct open_wait){ .key = task->labels.key,
							      .age = now - task->since });
		any |= task->seen;
		task->seen = false;
	}
	if (!any)
		blocked_free(blocked);
}

void blocked_free(struct blocked *blocked)
{
	array_free(&blocked->tasks);
	idmap_free(&blocked->index);
}
