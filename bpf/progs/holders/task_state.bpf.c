// SPDX-License-Identifier: MIT
#include "bpf/progs/holders/task_state.h"

#include "bpf/progs/core/slots.h"
#include "bpf/progs/core/task_iterator.h"
#include "bpf/progs/kernel/task.h"

/* NOLINTBEGIN(clang-analyzer-core.uninitialized.Assign): within libbpf's macro */
#define TASK_FLAG(task, member) \
	(bpf_core_field_exists((task)->member) && BPF_CORE_READ_BITFIELD_PROBED(task, member))

/* The types of wait that are for a lock. */
const volatile type_set lock_types;

/*
 * Older kernels stop a cgroup's whole run queue. Recent ones let each task run on until it returns
 * to user space, and then mark it.
 */
static __always_inline bool is_throttled(struct task_struct___state *task)
{
	struct cfs_rq___state *queue = NULL;

	if (bpf_core_field_exists(task->throttled))
		return BPF_CORE_READ(task, throttled);
	if (!bpf_core_field_exists(queue->throttle_count))
		return false;
	queue = BPF_CORE_READ(task, se.cfs_rq);
	return BPF_CORE_READ(queue, throttle_count) &&
	       BPF_CORE_READ(task, prio) >= FIRST_FAIR_PRIORITY;
}

static __always_inline bool has_lock_wait(uint64_t task)
{
	const struct slot *slot =
		slot_by_index(slot_find_open(task_thread_of(task), lock_types, WAIT_LOCK_UNKNOWN));

	return slot && !slot_is_overdue(slot, bpf_ktime_get_ns());
}

/* The order matters: a stopped task counts as frozen too, and some locks count as I/O. */
__noinline uint32_t task_state_of(uint64_t address)
{
	struct task_struct___state *task = (void *)address;
	uint32_t state;

	if (address == bpf_get_current_task() || TASK_FLAG(task, on_cpu))
		return HOLDER_RUNNING;
	state = BPF_CORE_READ(task, __state);
	if (!state || state == TASK_WAKING)
		return is_throttled(task) ? HOLDER_THROTTLED : HOLDER_RUNNABLE;
	if (state & (TASK_STOPPED | TASK_TRACED))
		return HOLDER_STOPPED;
	if (state & TASK_FROZEN || TASK_FLAG(task, frozen))
		return HOLDER_FROZEN;
	if (has_lock_wait(address))
		return HOLDER_LOCK;
	return TASK_FLAG(task, in_iowait) ? HOLDER_IO : HOLDER_SLEEPING;
}
/* NOLINTEND(clang-analyzer-core.uninitialized.Assign) */
