/* SPDX-License-Identifier: MIT */
/*
 * Completes the waits of blocked tasks. The hooks unwind such a wait only as it ends, so one that
 * stays open gets its stack and its object here. It runs on the poller's thread.
 */
#ifndef LOCKTOP_BPF_SOURCES_BLOCKED_OPEN_H
#define LOCKTOP_BPF_SOURCES_BLOCKED_OPEN_H

#include "bpf/kernel/task_iterator.h"
#include "bpf/waits/tracker.h"

/* Fills in what @task seems to wait for, and the type that holds unless its stack gives one. */
void blocked_find_object(struct tracer *tracer, const struct task_snapshot *task,
			 struct wait_labels *labels);

/* Describes the open waits that have no stack, and began before @time by the hooks' clock. */
void blocked_describe_open(struct tracker *tracker, uint64_t time);
void blocked_keep_description(struct wait_labels *labels, const struct wait_labels *old);

#endif
