// SPDX-License-Identifier: MIT
#include "bpf/progs/kernel/task.h"

uint32_t pid_level;
uint64_t pid_namespace;
uint64_t own_task;
uint64_t kernel_time;

__noinline uint32_t pid_number(uint64_t address)
{
	struct pid___task *pid = (void *)address;
	struct upid___task *number;
	uint64_t level = pid_level;

	if (!can_read || BPF_CORE_READ(pid, level) < level)
		return 0;
	number = (void *)(address + bpf_core_field_offset(pid->numbers) +
			  level * bpf_core_type_size(*number));
	return (uint64_t)BPF_CORE_READ(number, ns) == pid_namespace ?
		       (uint32_t)BPF_CORE_READ(number, nr) :
		       0;
}

/* Never attached: user space runs it to learn its task, its PID namespace and the hooks' clock. */
SEC("raw_tp")
int read_own_task(void *context __attribute__((unused)))
{
	struct task_struct___task *task = (void *)bpf_get_current_task_btf();
	struct pid___task *pid = task->thread_pid;
	struct upid___task *number;
	uint64_t level = pid->level;

	kernel_time = bpf_ktime_get_ns();
	own_task = bpf_get_current_task();
	pid_level = (uint32_t)level;
	if (can_read) {
		number = (void *)(read_word(own_task + bpf_core_field_offset(task->thread_pid)) +
				  bpf_core_field_offset(pid->numbers) +
				  level * bpf_core_type_size(*number));
		pid_namespace = (uint64_t)BPF_CORE_READ(number, ns);
	}
	return 0;
}
