/* SPDX-License-Identifier: MIT */
/*
 * Takes snapshots of tasks through the BPF task iterator, which, unlike /proc, takes no sleeping
 * lock. Only one thread at a time may use it.
 */
#ifndef LOCKTOP_BPF_KERNEL_TASK_ITERATOR_H
#define LOCKTOP_BPF_KERNEL_TASK_ITERATOR_H

#include "bpf/kernel/tracer.h"
#include "bpf/progs/core/task_iterator.h"

/* The snapshot lasts only for the call. A nonzero result ends the iteration, and is returned. */
typedef int task_visitor(const struct task_snapshot *task, void *context);

/* Visits every task in our PID namespace. Blocked ones come with their stacks. */
int task_iterator_all(struct tracer *tracer, task_visitor *visit, void *context);

/* Visits only the tasks in scope, on whichever CPU, and takes no stacks. */
int task_iterator_scope(struct tracer *tracer, task_visitor *visit, void *context);

/* Takes one task, with its stack unless it is running. Returns -ESRCH if it has exited. */
int task_iterator_one(struct tracer *tracer, uint32_t tid, struct task_snapshot *task);

/* Reads where @task left user space. Returns false if it has no user stack, or that fails. */
bool task_read_user(struct tracer *tracer, const struct task_snapshot *task,
		    struct user_task *user);

#endif
