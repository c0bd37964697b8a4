// SPDX-License-Identifier: MIT
#include "bpf/progs/locks/sleep_object.h"

#include <linux/stat.h>

#include "bpf/progs/kernel/descriptor.h"
#include "bpf/progs/kernel/socket.h"
#include "bpf/progs/kernel/task.h"
#include "bpf/progs/shared/sleep_object.h"

/* The stack is searched from its top, a chunk at a time. */
#define CHUNK_WORDS 16
#define CHUNKS 8

#define QUEUE_LENGTH_MAX 256

#define X86_USER_64_CS 0x33
#define ARM64_PSTATE_32_BIT 0x10

struct list_head___sleep {
	void *next, *prev;
} RELOCATED;

struct wait_queue_entry___sleep {
	void *private, *func;
	struct list_head___sleep entry;
} RELOCATED;

struct wait_queue_head___sleep {
	struct list_head___sleep head;
} RELOCATED;

struct address_space___sleep {
	struct inode___sleep *host;
} RELOCATED;

struct inode___sleep {
	unsigned short i_mode;
	unsigned long i_ino;
	uint32_t i_generation;
	struct address_space___sleep *i_mapping;
} RELOCATED;

struct folio___sleep {
	struct address_space___sleep *mapping;
} RELOCATED;

struct wait_page_queue___sleep {
	struct folio___sleep *folio;
	struct wait_queue_entry___sleep wait;
} RELOCATED;

struct gendisk___sleep {
	struct block_device___sleep *part0;
} RELOCATED;

struct kobject___sleep {
	const char *name;
} RELOCATED;

struct device___sleep {
	struct kobject___sleep kobj;
} RELOCATED;

struct block_device___sleep {
	struct gendisk___sleep *bd_disk;
	struct device___sleep bd_device;
} RELOCATED;

struct bdev_inode___sleep {
	struct inode___sleep vfs_inode;
} RELOCATED;

struct buffer_head___sleep {
	struct block_device___sleep *b_bdev;
	unsigned long b_size;
} RELOCATED;

struct wait_bit_key___sleep {
	void *flags;
} RELOCATED;

struct wait_bit_queue_entry___sleep {
	struct wait_bit_key___sleep key;
	struct wait_queue_entry___sleep wq_entry;
} RELOCATED;

struct socket___sleep {
	struct sock___sleep *sk;
} RELOCATED;

struct sock___sleep {
	struct {
		struct wait_queue_head___sleep wq;
	} RELOCATED sk_lock;
	struct socket___sleep *sk_socket;
} RELOCATED;

struct file___sleep {
	struct address_space___sleep *f_mapping;
} RELOCATED;

struct pt_regs___sleep {
	/* These exist on x86-64. */
	uint64_t orig_ax, di;
	uint16_t cs;

	/* These exist on arm64. */
	uint64_t orig_x0, pstate;
	int syscallno;
} RELOCATED;

struct task_struct___sleep {
	unsigned int flags;
	unsigned int in_iowait : 1;
} RELOCATED;

struct sleep_layout sleep_layout;

/* The input and the result of read_sleeper: a task's address, and its wait's type and object. */
uint64_t sleeper_query;
struct wait_labels sleeper_result CACHE_ALIGNED;

#define OFFSET_OF(type, member) ((uint64_t)bpf_core_field_offset(struct type##___sleep, member))

__noinline int sleep_label_device(struct lock_label *label, uint64_t address)
{
	struct block_device___sleep *device = (void *)address;
	struct gendisk___sleep *disk;
	uint64_t name[2];

	if (!can_read || !label)
		return false;
	disk = BPF_CORE_READ(device, bd_disk);
	if (!disk || BPF_CORE_READ(disk, part0, bd_disk) != disk ||
	    bpf_probe_read_kernel_str(label->device, sizeof(label->device),
				      BPF_CORE_READ(device, bd_device.kobj.name)) <= 0)
		return false;
	__builtin_memcpy(name, label->device, sizeof(name));
	label->address = address;
	label->instance_id = hash_pair(name[0], name[1]);
	label->enclosing = ENCLOSING_BLOCK_DEVICE;
	return true;
}

/* The mapping of an anonymous page leads to no inode that points back to it. */
__noinline int sleep_label_mapping(struct lock_label *label, uint64_t address)
{
	struct address_space___sleep *mapping = (void *)address;
	struct inode___sleep *inode;
	uint32_t kind;

	if (!can_read || !label)
		return false;
	inode = BPF_CORE_READ(mapping, host);
	if (!inode || BPF_CORE_READ(inode, i_mapping) != mapping)
		return false;
	kind = BPF_CORE_READ(inode, i_mode) & S_IFMT;
	if (kind == S_IFBLK)
		return sleep_label_device(label,
					  (uint64_t)inode - OFFSET_OF(bdev_inode, vfs_inode));
	if (kind != S_IFREG && kind != S_IFDIR)
		return false;
	label->address = (uint64_t)inode;
	label->instance_id =
		inode_instance_id(BPF_CORE_READ(inode, i_ino), BPF_CORE_READ(inode, i_generation));
	label->enclosing = ENCLOSING_INODE;
	return true;
}

/* The word of a wait for a bit can lie in any struct. In a buffer_head it is the first. */
static __always_inline bool label_buffer(struct lock_label *label, uint64_t entry)
{
	struct wait_bit_queue_entry___sleep *wait =
		(void *)(entry - OFFSET_OF(wait_bit_queue_entry, wq_entry));
	struct buffer_head___sleep *buffer = BPF_CORE_READ(wait, key.flags);
	uint64_t size = BPF_CORE_READ(buffer, b_size);

	return size >= 512 && !(size & (size - 1)) &&
	       sleep_label_device(label, (uint64_t)BPF_CORE_READ(buffer, b_bdev));
}

static long step_to_head(uint32_t index __attribute__((unused)), uint64_t *node)
{
	struct wait_queue_entry___sleep *entry =
		(void *)(*node - OFFSET_OF(wait_queue_entry, entry));

	if ((uint64_t)BPF_CORE_READ(entry, func) != sleep_layout.wake_plain)
		return 1;
	*node = (uint64_t)BPF_CORE_READ(entry, entry.prev);
	return 0;
}

__noinline int sleep_label_socket(struct lock_label *label, uint64_t entry)
{
	uint64_t node = entry + OFFSET_OF(wait_queue_entry, entry);
	struct sock___sleep *sock;

	if (!can_read || !label)
		return false;
	bpf_loop(QUEUE_LENGTH_MAX, step_to_head, &node, 0);
	sock = (void *)(node - OFFSET_OF(sock, sk_lock.wq.head));
	if (BPF_CORE_READ(sock, sk_socket, sk) != sock)
		return false;
	label->address = (uint64_t)sock;
	label->instance_id = socket_describe(&label->socket, (uint64_t)sock);
	label->enclosing = ENCLOSING_SOCK;
	return true;
}

/*
 * Takes the object and the type from the wait queue entry whose pointer to the task lies at
 * @address. Returns false if that is no entry, or one that does not say what the task waits for.
 */
__noinline int sleep_follow_entry(struct wait_labels *labels, uint64_t address)
{
	uint64_t start = address - OFFSET_OF(wait_queue_entry, private);
	struct wait_queue_entry___sleep *entry = (void *)start;
	struct wait_page_queue___sleep *page = (void *)(start - OFFSET_OF(wait_page_queue, wait));
	uint64_t node = start + OFFSET_OF(wait_queue_entry, entry), function;
	struct list_head___sleep *previous;

	if (!can_read || !labels)
		return false;
	function = (uint64_t)BPF_CORE_READ(entry, func);
	previous = BPF_CORE_READ(entry, entry.prev);
	/* An entry that is left over from an earlier call is in no queue. */
	if (!function || (uint64_t)previous == node ||
	    (uint64_t)BPF_CORE_READ(previous, next) != node)
		return false;
	if (function == sleep_layout.wake_page) {
		sleep_label_mapping(&labels->lock, (uint64_t)BPF_CORE_READ(page, folio, mapping));
		labels->key.type = TYPE_PAGE;
	} else if (function == sleep_layout.wake_bit && label_buffer(&labels->lock, start)) {
		labels->key.type = TYPE_BUFFER;
	} else if (function == sleep_layout.wake_plain &&
		   sleep_label_socket(&labels->lock, start)) {
		labels->key.type = TYPE_SOCKET;
	} else {
		return false;
	}
	return true;
}

__noinline int sleep_search_chunk(struct wait_labels *labels, uint64_t task, uint64_t start)
{
	uint64_t words[CHUNK_WORDS];

	if (!can_read)
		return false;
	bpf_probe_read_kernel(words, sizeof(words), (void *)start);
#pragma unroll
	for (uint32_t at = 0; at < CHUNK_WORDS; at++)
		if (words[at] == task && sleep_follow_entry(labels, start + at * sizeof(*words)))
			return true;
	return false;
}

/*
 * Tasks in 32-bit mode are left out, since their system calls have other numbers. So are workers,
 * whose registers mean nothing, and tasks that do other files' I/O to reclaim memory.
 */
__noinline int sleep_follow_call(struct lock_label *label, uint64_t address)
{
	struct task_struct___sleep *task = (void *)address;
	uint32_t call = FILE_CALLS_MAX, descriptor = 0;
	struct pt_regs___sleep *registers;
	struct file___sleep *file;

	if (!can_read)
		return false;
	registers = (void *)task_registers(address);
	if (bpf_core_field_exists(registers->orig_ax) &&
	    BPF_CORE_READ(registers, cs) == X86_USER_64_CS) {
		call = (uint32_t)BPF_CORE_READ(registers, orig_ax);
		descriptor = (uint32_t)BPF_CORE_READ(registers, di);
	} else if (bpf_core_field_exists(registers->orig_x0) &&
		   !(BPF_CORE_READ(registers, pstate) & ARM64_PSTATE_32_BIT)) {
		call = (uint32_t)BPF_CORE_READ(registers, syscallno);
		descriptor = (uint32_t)BPF_CORE_READ(registers, orig_x0);
	}
	if (call >= FILE_CALLS_MAX ||
	    !(sleep_layout.file_calls[within(call / 8, FILE_CALLS_MAX / 8)] >> call % 8 & 1) ||
	    BPF_CORE_READ(task, flags) & (PF_IO_WORKER | PF_MEMALLOC | PF_KTHREAD))
		return false;
	file = (void *)descriptor_file(address, descriptor);
	return file && sleep_label_mapping(label, (uint64_t)BPF_CORE_READ(file, f_mapping));
}

__noinline int sleep_object_find(struct wait_labels *labels, uint64_t task)
{
	struct lock_label *label;
	bool found = false;
	uint64_t top;

	if (!labels)
		return 0;
	label = &labels->lock;
	*label = (struct lock_label){ 0 };
	labels->key.lock = ID_NONE;
	if (!can_read || !sleep_layout.stack_pointer)
		return 0;
	top = read_word(task + sleep_layout.stack_pointer);
	for (uint64_t chunk = 0; chunk < CHUNKS && !found; chunk++)
		found = sleep_search_chunk(labels, task, top + chunk * CHUNK_WORDS * sizeof(top));
	if (!found)
		sleep_follow_call(label, task);
	if (label->enclosing)
		labels->key.lock =
			hash_add(hash_pair(SOURCE_BLOCKED, label->address), label->instance_id);
	return 0;
}

/* This is never attached. User space runs it for a task that it has just seen asleep. */
SEC("?raw_tp")
int read_sleeper(void *context __attribute__((unused)))
{
	struct task_struct___sleep *task = (void *)sleeper_query;

	sleeper_result.key.type =
		BPF_CORE_READ_BITFIELD_PROBED(task, in_iowait) ? TYPE_IO : TYPE_SLEEP;
	return sleep_object_find(&sleeper_result, sleeper_query);
}
