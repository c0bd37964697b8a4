// SPDX-License-Identifier: MIT
/*
 * The hook on contended_release, which runs in the holder. Its cost delays the waiters, so it
 * records only a few releases.
 */
#include "bpf/progs/locks/release.h"
#include "bpf/progs/core/context.h"
#include "bpf/progs/core/maps.h"
#include "bpf/progs/core/stacks.h"
#include "bpf/progs/kernel/cgroup.h"
#include "bpf/progs/kernel/task.h"

MAPPED_ARRAY(struct release_ring) release_rings SEC(".maps");

SEC("?tp_btf/contended_release")
int on_release(uint64_t *arguments)
{
	uint32_t number = bpf_get_smp_processor_id(), context;
	struct release_ring *ring = array_at(&release_rings, number);
	struct hook_state *hook = hook_state_of(SOURCE_CONTENTION, number);
	void *task = bpf_get_current_task_btf();
	struct release *release;
	uint64_t *not_before, now;
	long bytes;

	if (!ring || !hook || ring->head - READ_ONCE(ring->tail) >= RELEASES_MAX)
		return 0;
	not_before = &ring->not_before[within(hash_add(arguments[0], bpf_get_current_pid_tgid()),
					      RELEASE_TIMERS)];
	now = bpf_ktime_get_ns();
	if (now < *not_before)
		return 0;
	*not_before = now + RELEASE_GAP_NS;

	release = &ring->releases[within(ring->head, RELEASES_MAX)];
	release->address = arguments[0];
	release->time = now;
	release->holder = task_describe(task, TASK_TYPED, &release->label);
	release->cgroup = cgroup_id_of(task);
	context = context_of(hook, number, task);
	if (context != CONTEXT_TASK)
		release->holder = release->cgroup =
			context == CONTEXT_HARDIRQ ? ID_IRQ : ID_SOFTIRQ;
	bytes = bpf_get_stack(arguments, release->frames, stack_bytes(), 0);
	release->frame_count = bytes > 0 ? (uint64_t)bytes / sizeof(uint64_t) : 0;
	WRITE_ORDERED(ring->head, ring->head + 1);
	return 0;
}
