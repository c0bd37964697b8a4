// SPDX-License-Identifier: MIT
#include "bpf/progs/locks/cause.h"

#include "bpf/progs/kernel/task.h"
#include "bpf/progs/locks/sleep_object.h"

/* Searching a stack takes several microseconds, so its result also serves the next ticks. */
#define DEVICE_LIFETIME_NS 250000000
#define DEVICES_KEPT 512

struct found_device {
	uint64_t device, time;
};

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, DEVICES_KEPT);
	__type(key, uint64_t); /* a hash of the holder and the lock */
	__type(value, struct found_device);
} holder_devices SEC(".maps");

/* Offsets in a task_struct, an inode and a super_block. The first is 0 without CPU limits. */
uint32_t cause_task_group, cause_prio, cause_i_sb, cause_s_bdev;

/* This is too large for the stack. */
static struct wait_labels sleep CACHE_ALIGNED;

static __always_inline uint64_t search_device(uint64_t task)
{
	sleep_object_find(&sleep, task);
	if (sleep.lock.enclosing == ENCLOSING_INODE)
		return read_word(read_word(sleep.lock.address + cause_i_sb) + cause_s_bdev);
	return sleep.lock.enclosing == ENCLOSING_BLOCK_DEVICE ? sleep.lock.address : 0;
}

static __always_inline uint64_t device_of(uint64_t task, uint64_t lock)
{
	uint64_t key = hash_pair(task, lock);
	struct found_device found = { .time = bpf_ktime_get_ns() };
	const struct found_device *earlier = bpf_map_lookup_elem(&holder_devices, &key);

	if (earlier && found.time - earlier->time < DEVICE_LIFETIME_NS)
		return earlier->device;
	found.device = search_device(task);
	bpf_map_update_elem(&holder_devices, &key, &found, BPF_ANY);
	return found.device;
}

static __always_inline uint64_t group_of(uint64_t task)
{
	int priority;

	bpf_probe_read_kernel(&priority, sizeof(priority), (void *)(task + cause_prio));
	return priority < FIRST_FAIR_PRIORITY ? 0 : read_word(task + cause_task_group);
}

__noinline uint64_t cause_find(uint64_t task, uint64_t lock, enum holder_state state)
{
	if (!can_read)
		return 0;
	if (state == HOLDER_IO)
		return device_of(task, lock);
	if ((state == HOLDER_THROTTLED || state == HOLDER_RUNNABLE) && cause_task_group)
		return group_of(task);
	return 0;
}
