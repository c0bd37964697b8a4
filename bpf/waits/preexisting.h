/* SPDX-License-Identifier: MIT */
/*
 * Finds the tasks that were already waiting when tracing began, and so fire no begin event. A wait
 * that a source recognises gets a slot, and ends like any other. The remaining tasks in
 * uninterruptible sleep are listed here with an unknown lock, until they next run.
 */
#ifndef LOCKTOP_BPF_WAITS_PREEXISTING_H
#define LOCKTOP_BPF_WAITS_PREEXISTING_H

#include "bpf/kernel/task_iterator.h"
#include "bpf/sample/builder.h"

struct blocked_task {
	struct wait_labels labels;
	uint64_t since, switches;
	bool still_blocked;
};

struct preexisting {
	struct tracer *tracer;
	struct wait_maps *maps;
	struct sample_builder *builder;
	ARRAY(struct blocked_task) tasks;
	struct idmap index; /* of those, by task id */
};

/* The main thread calls this once the hooks are attached, and the poller's thread the rest. */
int preexisting_find(struct preexisting *preexisting, struct machine *machine);

/*
 * Gives a slot to the wait of @labels, with the task's kernel stack unless they have a stack.
 * Returns false if there is no room, or if the kernel cannot show a single task.
 */
bool preexisting_open_slot(struct preexisting *preexisting, const struct task_snapshot *task,
			   enum wait_source source, const struct wait_labels *labels);

/* Keeps the blocked tasks' stacks, which would otherwise be forgotten within a long interval. */
void preexisting_keep(const struct preexisting *preexisting);

/* Adds the blocked tasks that have not run since they were found to the sample. */
void preexisting_report(struct preexisting *preexisting, uint64_t now);

void preexisting_free(struct preexisting *preexisting);

#endif
