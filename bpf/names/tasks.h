/* SPDX-License-Identifier: MIT */
/*
 * Keeps the latest name of each task, on the poller's thread. A task can be renamed at any time,
 * and its waits arrive out of order: from each CPU's table, and repeatedly while they are open.
 */
#ifndef LOCKTOP_BPF_NAMES_TASKS_H
#define LOCKTOP_BPF_NAMES_TASKS_H

#include "bpf/kernel/tracer.h"
#include "model/data/name.h"

/* The newest tasks, up to this many, are remembered while idle, in case they are renamed. */
#define TASK_NAMES_KEPT 8192

struct task_name {
	uint64_t id, time;
	struct task_label label;
	bool used; /* in the current sample */
	bool sent; /* in any sample */
};

/* A zeroed struct is empty. */
struct task_names {
	ARRAY(struct task_name) tasks;
	struct idmap index;
	struct ring_buffer *renames; /* NULL unless renames are traced */
	struct name_table *into;     /* the arguments of task_names_read(), for its callback */
	uint64_t until;
};

void task_names_configure(struct tracer *tracer);
int task_names_start(struct task_names *names, struct tracer *tracer);

/* Reads the renames up to @now on the hooks' clock. Corrects sent names in @into. */
int task_names_read(struct task_names *names, uint64_t now, struct name_table *into);

/* Notes that the task @id had @label at @time, and sets its latest name in @into. */
int task_names_use(struct task_names *names, uint64_t id, const struct task_label *label,
		   uint64_t time, struct name_table *into);

/* Sets the name of the task @id in @into, if an earlier sample has had it. */
int task_names_resend(struct task_names *names, uint64_t id, struct name_table *into);

/* Forgets older tasks that the last sample did not mention. Call it once for each sample. */
void task_names_age(struct task_names *names);

void task_names_free(struct task_names *names);

#endif
