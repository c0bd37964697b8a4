/* SPDX-License-Identifier: MIT */
/*
 * Finds tasks by their ids, and looks at their descriptors and children. Tasks are bare addresses
 * here, so can_read must be true. Nothing is locked, and every walk has a bound.
 */
#ifndef LOCKTOP_BPF_PROGS_KERNEL_PROCESS_H
#define LOCKTOP_BPF_PROGS_KERNEL_PROCESS_H

#include "bpf/progs/kernel/common.h"

struct list_head___process {
	void *next, *prev;
} RELOCATED;

struct wait_queue_head___process {
	struct list_head___process head;
} RELOCATED;

struct wait_queue_entry___process {
	void *private;
	struct list_head___process entry;
} RELOCATED;

struct signal_struct___process {
	int nr_threads;
	struct wait_queue_head___process wait_chldexit;
} RELOCATED;

struct hlist_node___process {
	void *next;
} RELOCATED;

struct task_struct___process {
	unsigned int __state;
	int pid, tgid;
	uint64_t start_time;
	struct task_struct___process *real_parent;
	struct list_head___process children, sibling;
	struct hlist_node___process pid_links[1];
	struct pid___process *thread_pid;
	struct files_struct___process *files;
	struct signal_struct___process *signal;
} RELOCATED;

/* The task with @id in the initial PID namespace, or 0. */
uint64_t process_find_task(uint32_t id);

/* The same in the pid_namespace at the address @namespace. */
uint64_t process_find_task_in(uint64_t namespace, uint32_t id);

/* The address of the PID namespace in which @task sees itself, or 0. */
uint64_t process_namespace(uint64_t task);

/* Whether @task is the address of a task that has not been reaped. False without can_read. */
int process_task_exists(uint64_t task);

/*
 * Whether @owner is the table of descriptors of @task, or a struct file in that table. Adds the
 * steps of the search to @steps, which may be NULL.
 */
int process_has_files(uint64_t task, uint64_t owner, uint32_t *steps);

/*
 * Whether @task sleeps until a child changes state. If it awaits one child in particular or has
 * only one, @child becomes that one, and otherwise 0.
 */
int process_awaits_child(uint64_t task, uint64_t *child);

#endif
