// SPDX-License-Identifier: MIT
#include "bpf/progs/kernel/process.h"

/* Ids have 22 bits, and each level of their radix tree takes 6. */
#define RADIX_LEVELS 4
#define RADIX_SLOTS 64
#define RADIX_NODE_TAG 2

#define DESCRIPTORS_MAX 65536
#define DESCRIPTORS_PER_READ 8

struct xa_node___process {
	unsigned char shift;
	void *slots[1];
} RELOCATED;

struct xarray___process {
	void *xa_head;
} RELOCATED;

struct idr___process {
	struct xarray___process idr_rt;
} RELOCATED;

struct pid_namespace___process {
	struct idr___process idr;
	unsigned int level;
} RELOCATED;

struct upid___process {
	int nr;
	struct pid_namespace___process *ns;
} RELOCATED;

struct hlist_head___process {
	void *first;
} RELOCATED;

struct pid___process {
	unsigned int level;
	struct hlist_head___process tasks[1];
	struct upid___process numbers[1];
} RELOCATED;

struct fdtable___process {
	unsigned int max_fds;
	void *fd;
} RELOCATED;

struct files_struct___process {
	struct fdtable___process *fdt;
} RELOCATED;

struct wait_opts___process {
	struct pid___process *wo_pid;
	struct wait_queue_entry___process child_wait;
} RELOCATED;

static __always_inline uint64_t task_of_pid(struct pid___process *pid)
{
	uint64_t link = read_word((uint64_t)pid + bpf_core_field_offset(pid->tasks));

	return link ? link - bpf_core_field_offset(struct task_struct___process, pid_links) : 0;
}

/* The number of @pid in the namespace at @level. */
static __always_inline struct upid___process *number_at(struct pid___process *pid, uint64_t level)
{
	return (void *)pid + bpf_core_field_offset(pid->numbers) +
	       level * bpf_core_type_size(struct upid___process);
}

static __always_inline uint64_t find_task(struct pid_namespace___process *namespace, uint32_t id)
{
	uint64_t entry = (uint64_t)BPF_CORE_READ(namespace, idr.idr_rt.xa_head);
	struct upid___process *number;

	for (int level = 0; level < RADIX_LEVELS && entry % 4 == RADIX_NODE_TAG; level++) {
		struct xa_node___process *node = (void *)(entry - RADIX_NODE_TAG);
		uint64_t slot = (id >> (BPF_CORE_READ(node, shift) & 31)) % RADIX_SLOTS;

		entry = read_word((uint64_t)node + bpf_core_field_offset(node->slots) +
				  slot * sizeof(uint64_t));
	}
	number = number_at((void *)entry, BPF_CORE_READ(namespace, level));
	return (uint32_t)BPF_CORE_READ(number, nr) == id ? task_of_pid((void *)entry) : 0;
}

/* The kernel has a function for this, but only since Linux 6.2. */
__noinline uint64_t process_find_task(uint32_t id)
{
	struct task_struct___process *current = (void *)bpf_get_current_task();
	struct upid___process *initial = number_at(BPF_CORE_READ(current, thread_pid), 0);

	return find_task(BPF_CORE_READ(initial, ns), id);
}

__noinline uint64_t process_find_task_in(uint64_t namespace, uint32_t id)
{
	return can_read ? find_task((void *)namespace, id) : 0;
}

__noinline uint64_t process_namespace(uint64_t task)
{
	struct pid___process *pid;
	struct upid___process *innermost;

	if (!can_read)
		return 0;
	pid = BPF_CORE_READ((struct task_struct___process *)task, thread_pid);
	innermost = number_at(pid, BPF_CORE_READ(pid, level));
	return (uint64_t)BPF_CORE_READ(innermost, ns);
}

__noinline int process_task_exists(uint64_t task)
{
	return can_read && task &&
	       task_of_pid(BPF_CORE_READ((struct task_struct___process *)task, thread_pid)) == task;
}

struct descriptor_search {
	uint64_t table, file;
	uint64_t found;
};

static long search_descriptors(uint32_t index, struct descriptor_search *search)
{
	uint64_t files[DESCRIPTORS_PER_READ];

	bpf_probe_read_kernel(files, sizeof(files),
			      (void *)(search->table + index * sizeof(files)));
#pragma unroll
	for (int at = 0; at < DESCRIPTORS_PER_READ; at++) {
		if (files[at] == search->file) {
			search->found = true;
			return 1;
		}
	}
	return 0;
}

__noinline int process_has_files(uint64_t task, uint64_t owner, uint32_t *steps)
{
	struct files_struct___process *files =
		BPF_CORE_READ((struct task_struct___process *)task, files);
	struct fdtable___process *table = BPF_CORE_READ(files, fdt);
	struct descriptor_search search = { (uint64_t)BPF_CORE_READ(table, fd), owner, false };
	uint32_t count = BPF_CORE_READ(table, max_fds);

	if (!owner)
		return false;
	if ((uint64_t)files == owner)
		return true;
	count = count < DESCRIPTORS_MAX ? count : DESCRIPTORS_MAX;
	count = (uint32_t)bpf_loop(count / DESCRIPTORS_PER_READ, search_descriptors, &search, 0);
	if (steps)
		*steps += count;
	return search.found != 0;
}

static __always_inline uint64_t only_child(uint64_t task)
{
	uint64_t head = task + bpf_core_field_offset(struct task_struct___process, children);
	uint64_t first = read_word(head);

	if (first == head || read_word(first) != head)
		return 0;
	return first - bpf_core_field_offset(struct task_struct___process, sibling);
}

/* A task in wait4() or waitid() has an entry in its process's queue, within its wait_opts. */
__noinline int process_awaits_child(uint64_t task, uint64_t *child)
{
	uint64_t signal = (uint64_t)BPF_CORE_READ((struct task_struct___process *)task, signal);
	uint64_t head =
		signal + bpf_core_field_offset(struct signal_struct___process, wait_chldexit.head);
	uint64_t link = read_word(head);
	struct wait_opts___process *options =
		(void *)(link -
			 bpf_core_field_offset(struct wait_opts___process, child_wait.entry));

	if (!child || link == head || (uint64_t)BPF_CORE_READ(options, child_wait.private) != task)
		return false;
	*child = task_of_pid(BPF_CORE_READ(options, wo_pid)) ?: only_child(task);
	return true;
}
