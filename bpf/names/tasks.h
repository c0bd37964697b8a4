/* SPDX-License-Identifier: MIT */
/*
 * Keeps the latest name of each task, on the poller's thread. A task can be renamed at any time,
 * and its waits arrive out of order: from each CPU's table, and repeatedly while they are open.
 */
#ifndef LOCKTOP_BPF_NAMES_TASKS_H
#define LOCKTOP_BPF_NAMES_TASKS_H

#include "bpf/progs/shared/labels.h"
#include "model/data/name.h"

struct task_name {
	uint64_t id, time;
	struct task_label label;
	bool used; /* in the current sample */
};

/* A zeroed struct is empty. */
struct task_names {
	ARRAY(struct task_name) tasks;
	struct idmap index;
};

/* Notes that the task @id had @label at @time, and sets its latest name in @into. */
int task_names_use(struct task_names *names, uint64_t id, const struct task_label *label,
		   uint64_t time, struct name_table *into);

/* Forgets the tasks that the last sample did not mention. Call it once for each sample. */
void task_names_age(struct task_names *names);

void task_names_free(struct task_names *names);

#endif
