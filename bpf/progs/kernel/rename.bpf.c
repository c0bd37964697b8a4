// SPDX-License-Identifier: MIT
/*
 * Sends the poller the new names of tasks, which may never wait again. If the ring buffer is full,
 * a task keeps its old name until its next wait.
 */
#include "bpf/progs/kernel/task.h"

struct task_struct___rename {
	unsigned int in_execve : 1;
} RELOCATED;

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 256 * 1024);
} task_renames SEC(".maps");

SEC("?tp_btf/task_rename")
int on_task_rename(void **arguments)
{
	struct task_struct___rename *task = arguments[0];
	struct task_rename event = { .time = bpf_ktime_get_ns() };

	/* Exec renames a task while it still has the id under which the old program waited. */
	if (BPF_CORE_READ_BITFIELD_PROBED(task, in_execve))
		return 0;
	event.id = task_describe(task, TASK_TYPED, &event.label);
	if (bpf_probe_read_kernel_str(event.label.comm, COMM_BYTES, arguments[1]) > 0)
		bpf_ringbuf_output(&task_renames, &event, sizeof(event), BPF_RB_NO_WAKEUP);
	return 0;
}
