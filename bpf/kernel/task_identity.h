/* SPDX-License-Identifier: MIT */
/*
 * Finds out which task has a thread id now, and what its own PID namespace calls it. This never
 * blocks. Only one thread at a time may use it.
 */
#ifndef LOCKTOP_BPF_KERNEL_TASK_IDENTITY_H
#define LOCKTOP_BPF_KERNEL_TASK_IDENTITY_H

#include "bpf/kernel/tracer.h"

struct task_identity {
	uint64_t id, instance; /* of the task, and of its process */
	uint32_t ns_tid;       /* 0 where kernel memory cannot be read */
	bool nested;	       /* its PID namespace is below ours */
};

/* Returns false if there is no such task, and always before Linux 6.1. */
typedef bool task_finder(void *context, uint32_t tid, struct task_identity *task);

struct task_identities {
	struct tracer *tracer;
	uint32_t thread_pid, level, numbers; /* offsets in task_struct and struct pid */
	long number_size;		     /* 0 if the kernel lacks one of those */
};

void task_identities_start(struct task_identities *identities, struct tracer *tracer);

/* A task_finder whose context is a struct task_identities. */
bool task_identities_find(void *context, uint32_t tid, struct task_identity *task);

#endif
