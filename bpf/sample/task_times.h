/* SPDX-License-Identifier: MIT */
/*
 * Measures how long the tasks in scope ran and slept, from the task iterator, which cannot block.
 * After the start it runs on the poller's thread.
 *
 * The time of a task that exits passes to its heir: the leader of its process, or the parent that
 * reaps it. So short-lived tasks count without a hook, unless their heir is out of scope.
 */
#ifndef LOCKTOP_BPF_SAMPLE_TASK_TIMES_H
#define LOCKTOP_BPF_SAMPLE_TASK_TIMES_H

#include "bpf/core/config.h"
#include "bpf/kernel/tracer.h"

struct task_time {
	uint32_t thread, heir;
	bool in_scope; /* the others are only on the wrong CPU */
	uint64_t ran, runnable, switches;
	uint64_t inherited; /* from exited tasks */
	/* Time of exited tasks that was counted while they ran, and that is yet to be inherited. */
	uint64_t counted;
	uint64_t overdue; /* the part of that which has been due since the reading before */
};

struct task_reading {
	ARRAY(struct task_time) tasks;
	struct idmap index; /* by thread */
	uint64_t time;
};

/* A zeroed one measures nothing. */
struct task_times {
	struct tracer *tracer;
	pid_t command;
	bool gives_cpu;	    /* otherwise the usage helper has the better figure */
	bool places_exited; /* a task that has exited was in scope if its heir is */
	struct task_reading last;
	struct activity activity; /* up to the last reading, from the one before */
	uint64_t cost;		  /* the CPU time that the last reading took */
};

/* Takes the first reading, if the scope is one of tasks or cgroups. */
void task_times_start(struct task_times *times, struct tracer *tracer,
		      const struct collector_config *config);

/* Adds what is known of the interval that @sample covers. */
void task_times_report(struct task_times *times, struct sample *sample, bool last);

void task_times_free(struct task_times *times);

#endif
