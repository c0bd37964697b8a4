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
typedef int census_visitor(const struct census_entry *task, void *context);

/* Visits every task in our PID namespace. Blocked ones come with their stacks. */
int census_all(struct tracer *tracer, census_visitor *visit, void *context);

/* One task, with its stack unless it is running. Returns -ESRCH if there is no such thread. */
int census_one(struct tracer *tracer, uint32_t tid, struct census_entry *task);

#endif
