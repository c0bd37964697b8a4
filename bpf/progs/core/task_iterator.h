/* SPDX-License-Identifier: MIT */
/*
 * What the task iterator reports about a task. User space includes this too.
 */
#ifndef LOCKTOP_BPF_PROGS_CORE_TASK_ITERATOR_H
#define LOCKTOP_BPF_PROGS_CORE_TASK_ITERATOR_H

#include "bpf/progs/shared/hook_state.h"

/* Bits of a task's state. */
#define TASK_INTERRUPTIBLE 0x1
#define TASK_UNINTERRUPTIBLE 0x2
#define TASK_STOPPED 0x4
#define TASK_TRACED 0x8
#define TASK_WAKING 0x200
#define TASK_NOLOAD 0x400
#define TASK_RTLOCK_WAIT 0x1000
#define TASK_FROZEN 0x8000

struct task_snapshot {
	uint64_t address, id, cgroup;
	uint64_t instance; /* of its process */
	struct task_label label;
	uint32_t thread, process, parent; /* in the initial PID namespace */
	uint32_t state;
	uint32_t cpu;
	bool in_scope;
	bool on_cpu;	   /* if so, its stack cannot be taken */
	uint64_t runqueue; /* the address of its CPU's run queue, or 0 */
	uint64_t idle;	   /* time since it last ran, or a little less */
	uint64_t switches, user_time;
	uint64_t run_time, runnable_time; /* on a CPU, and waiting for one */
	/* If it leads a process in scope: the run time of exited threads and reaped children. */
	uint64_t exited_time;
	uint64_t frame_count;
	uint64_t frames[STACK_FRAMES_MAX]; /* the iterator writes only frame_count of these */
};

static inline bool task_state_is_blocked(uint32_t state)
{
	return state & (TASK_UNINTERRUPTIBLE | TASK_RTLOCK_WAIT) && !(state & TASK_NOLOAD);
}

#endif
