/* SPDX-License-Identifier: MIT */
/*
 * Looks at tasks through the kernel's iterator, which waits for no sleeping lock.
 * One thread at a time does.
 */
#ifndef LOCKTOP_BPF_KERNEL_TASK_ITERATOR_H
#define LOCKTOP_BPF_KERNEL_TASK_ITERATOR_H

#include "bpf/kernel/tracer.h"
#include "bpf/progs/core/task_iterator.h"

/* The entry lasts only for the call. A result other than 0 ends the census. */
typedef int task_visitor(const struct task_snapshot *task, void *context);

/* Visits every task in our PID namespace. Blocked ones come with their stacks. */
int task_iterator_all(struct tracer *tracer, task_visitor *visit, void *context);

/* One task, with its stack unless it is running. Returns -ESRCH if there is no such thread. */
int task_iterator_one(struct tracer *tracer, uint32_t tid, struct task_snapshot *task);

#endif
