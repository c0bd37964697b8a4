// SPDX-License-Identifier: MIT
#include "bpf/progs/core/task_iterator.h"

#include "bpf/progs/core/context.h"
#include "bpf/progs/core/scope.h"
#include "bpf/progs/core/stacks.h"

struct bpf_iter_meta___iterator {
	struct seq_file *seq;
} RELOCATED;

struct bpf_iter__task___iterator {
	struct bpf_iter_meta___iterator *meta;
	struct task_struct___iterator *task;
} RELOCATED;

struct signal_struct___iterator {
	uint64_t cutime, cstime, sum_sched_runtime;
} RELOCATED;

struct sched_entity___iterator {
	uint64_t sum_exec_runtime;
} RELOCATED;

struct sched_info___iterator {
	uint64_t run_delay;
} RELOCATED;

struct task_struct___iterator {
	unsigned int __state;
	int pid, tgid;
	int on_cpu;
	struct task_struct___iterator *real_parent;
	unsigned long nvcsw, nivcsw;
	uint64_t utime;
	struct sched_entity___iterator se;
	struct sched_info___iterator sched_info;
	struct signal_struct___iterator *signal;
} RELOCATED;

/* If this is false, only tasks in uninterruptible sleep are unwound. */
bool unwind_all_tasks;

/* If this is true, tasks that are out of scope on any CPU are skipped, and none is unwound. */
bool only_scope;

/* One buffer is enough, since only one thread at a time iterates. */
static struct task_snapshot entry CACHE_ALIGNED;

static __always_inline void note_runqueue(void *any)
{
	struct task_struct___context *task = any;
	struct rq___context *runqueue = runqueue_of(task);
	int64_t idle;

	if (!runqueue)
		return;
	bare_address(runqueue, &entry.runqueue);
	entry.cpu = (uint32_t)runqueue->cpu;
	idle = (int64_t)(runqueue->clock_task - task->se.exec_start);
	entry.idle = idle > 0 && task->se.exec_start ? (uint64_t)idle : 0;
}

static __always_inline void note_times(struct task_struct___iterator *task)
{
	struct signal_struct___iterator *signal = task->signal;

	entry.run_time = task->se.sum_exec_runtime;
	entry.runnable_time =
		bpf_core_field_exists(task->sched_info.run_delay) ? task->sched_info.run_delay : 0;
	entry.exited_time = 0;
	if (task->pid == task->tgid &&
	    (!scope_by_task || scope_is_marked((uint32_t)task->tgid, MARK_PROCESS)))
		entry.exited_time = signal->sum_sched_runtime + signal->cutime + signal->cstime;
}

SEC("?iter/task")
int snapshot_task(struct bpf_iter__task___iterator *context)
{
	struct task_struct___iterator *task = context->task;
	long bytes = 0;

	if (!task)
		return 0;
	entry.in_scope = scope_has_task(task);
	if (only_scope && !entry.in_scope)
		return 0;
	bare_address(task, &entry.address);
	entry.id = task_describe(task, TASK_TYPED, &entry.label);
	entry.instance = process_instance_id(task, TASK_TYPED);
	entry.cgroup = cgroup_id_of(task);
	entry.thread = (uint32_t)task->pid;
	entry.process = (uint32_t)task->tgid;
	entry.parent = (uint32_t)task->real_parent->tgid;
	entry.state = task->__state;
	entry.switches = task->nvcsw + task->nivcsw;
	entry.user_time = task->utime;
	note_runqueue(task);
	note_times(task);
	entry.in_scope &= scope_has_cpu(entry.cpu);

	/* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): within libbpf's macro */
	entry.on_cpu = bpf_core_field_exists(task->on_cpu) && BPF_CORE_READ_BITFIELD(task, on_cpu);

	if (!only_scope && !entry.on_cpu &&
	    (unwind_all_tasks || task_state_is_blocked(entry.state)))
		bytes = bpf_get_task_stack((void *)task, entry.frames, stack_bytes(), 0);
	if (bytes < 0 || bytes > (long)sizeof(entry.frames))
		bytes = 0;
	entry.frame_count = (uint64_t)bytes / sizeof(*entry.frames);
	bpf_seq_write(context->meta->seq, &entry,
		      (uint32_t)(sizeof(entry) - sizeof(entry.frames) + (uint64_t)bytes));
	return 0;
}
