/* SPDX-License-Identifier: MIT */
/*
 * Identifies tasks. A task comes either as a pointer whose type the verifier knows, which is read
 * directly, or as a bare address, which can be read only if can_read is true.
 */
#ifndef LOCKTOP_BPF_PROGS_KERNEL_TASK_H
#define LOCKTOP_BPF_PROGS_KERNEL_TASK_H

#include "bpf/progs/kernel/common.h"
#include "bpf/progs/shared/labels.h"

/* Tasks with a lower number have a real-time policy, to which a cgroup's limit does not apply. */
#define FIRST_FAIR_PRIORITY 100

/* Flags of a task. */
#define PF_IO_WORKER 0x00000010
#define PF_MEMALLOC 0x00000800
#define PF_KTHREAD 0x00200000

struct upid___task {
	int nr;
	void *ns;
} RELOCATED;

struct pid___task {
	unsigned int level;
	struct upid___task numbers[1];
} RELOCATED;

struct raw_spinlock___task {
	struct {
		struct {
			int counter;
		} RELOCATED val;
	} RELOCATED raw_lock;
} RELOCATED;

struct task_struct___task {
	void *stack;
	int pid, tgid;
	uint64_t start_time, self_exec_id;
	struct task_struct___task *group_leader;
	struct pid___task *thread_pid;
	char comm[COMM_BYTES];
} RELOCATED;

enum task_access {
	TASK_TYPED,
	TASK_BARE
};

#define TASK_READ(access, from, member) \
	((access) == TASK_TYPED ? (from)->member : BPF_CORE_READ(from, member))

/* Recent kernels inline the helper that this uses, but not bpf_get_current_pid_tgid(). */
static __always_inline uint32_t task_current_thread(void)
{
	return (uint32_t)((struct task_struct___task *)bpf_get_current_task_btf())->pid;
}

/* The address of the registers that the task at @address saved as it entered the kernel. */
static __always_inline uint64_t task_registers(uint64_t address)
{
	struct task_struct___task *current = (void *)bpf_get_current_task_btf();

	return as_number((uint64_t)bpf_task_pt_regs((void *)current)) -
	       (uint64_t)BPF_CORE_READ(current, stack) +
	       (uint64_t)BPF_CORE_READ((struct task_struct___task *)address, stack);
}

/* The PID namespace of locktop itself. Level 0 is the initial one. */
extern uint32_t pid_level;
extern uint64_t pid_namespace;

/* The number of the struct pid at @address in our namespace, or 0. */
uint32_t pid_number(uint64_t address);

/* Fills in @label. Returns the task's id, which changes at exec and when a thread id is reused. */
static __always_inline uint64_t task_describe(void *any, enum task_access access,
					      struct task_label *label)
{
	struct task_struct___task *task = any, *leader;
	uint32_t thread = (uint32_t)TASK_READ(access, task, pid);
	uint64_t id = hash_add(HASH_SEED, thread);

	if (likely(!pid_level)) {
		label->tid = thread;
		label->pid = (uint32_t)TASK_READ(access, task, tgid);
	} else if (can_read) {
		leader = BPF_CORE_READ(task, group_leader);
		label->tid = pid_number((uint64_t)BPF_CORE_READ(task, thread_pid));
		label->pid = pid_number((uint64_t)BPF_CORE_READ(leader, thread_pid));
	} else {
		label->tid = label->pid = 0;
	}
	if (access == TASK_TYPED)
		__builtin_memcpy(label->comm, task->comm, COMM_BYTES);
	else
		BPF_CORE_READ_INTO(&label->comm, task, comm);
	id = hash_add(id, TASK_READ(access, task, start_time));
	return hash_add(id, TASK_READ(access, task, self_exec_id));
}

/* An id that all threads of a process share until its next exec, and nothing else has. */
static __always_inline uint64_t process_instance_id(void *any, enum task_access access)
{
	struct task_struct___task *task = any, *leader = TASK_READ(access, task, group_leader);
	uint64_t id = hash_add(HASH_SEED, (uint32_t)TASK_READ(access, leader, pid));

	id = hash_add(id, TASK_READ(access, leader, start_time));
	return hash_add(id, TASK_READ(access, leader, self_exec_id));
}

#endif
