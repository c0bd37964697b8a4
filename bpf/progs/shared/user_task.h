/* SPDX-License-Identifier: MIT */
/*
 * What a task that is off its CPU was doing in user space. User space sets the task and runs
 * read_user_task, which fills in the rest. That holds only if the task has not run meanwhile.
 */
#ifndef LOCKTOP_BPF_PROGS_SHARED_USER_TASK_H
#define LOCKTOP_BPF_PROGS_SHARED_USER_TASK_H

#include "bpf/progs/shared/futex_wait.h"
#include "model/programs/unwind_step.h"

struct user_task {
	uint64_t task;	   /* its address */
	uint64_t instance; /* of its process, or 0 if it has no user stack */
	struct unwind_registers registers;

	/* The address is 0 unless the task is in a futex call that could be a wait for a lock. */
	struct futex_arguments call;
	struct lock_label futex;
};

#endif
