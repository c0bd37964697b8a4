// SPDX-License-Identifier: MIT
#include "bpf/progs/kernel/futex.h"

#include <linux/errno.h>

/* The low bits of a futex key's offset say what the key belongs to. */
#define KEY_OF_INODE 1
#define KEY_OF_MM 2

/* A sleeper's futex_q lies within this part of its kernel stack, below its saved registers. */
#define QUEUE_CHUNKS 16
#define QUEUE_CHUNK_WORDS 16

struct list_head___futex {
	struct list_head___futex *next;
} RELOCATED;

struct plist_node___futex {
	struct list_head___futex node_list;
} RELOCATED;

union futex_key___futex {
	struct {
		uint64_t i_seq;
		unsigned long pgoff;
		unsigned int offset;
	} RELOCATED shared;
} RELOCATED;

struct futex_q___futex {
	struct plist_node___futex list;
	void *task;
	union futex_key___futex key;
} RELOCATED;

struct restart_block___futex {
	struct {
		uint32_t *uaddr;
	} RELOCATED futex;
} RELOCATED;

struct task_struct___futex {
	struct restart_block___futex restart_block;
} RELOCATED;

const volatile uint32_t page_bytes;

static __always_inline bool read_call(struct task_struct___futex *task,
				      struct pt_regs___futex *registers, enum task_access access,
				      struct futex_arguments *arguments)
{
	bool x86 = bpf_core_field_exists(struct pt_regs___futex, orig_ax);
	uint32_t call;

	if (x86) {
		/* A call that a signal or a freezer has interrupted already has its result. */
		if ((long)TASK_READ(access, registers, ax) != -ENOSYS)
			return false;
		call = (uint32_t)TASK_READ(access, registers, orig_ax);
		arguments->address = TASK_READ(access, registers, di);
		arguments->operation = (uint32_t)TASK_READ(access, registers, si);
		arguments->expected = (uint32_t)TASK_READ(access, registers, dx);
	} else {
		call = (uint32_t)TASK_READ(access, registers, syscallno);
		arguments->address = TASK_READ(access, registers, orig_x0);
		arguments->operation = (uint32_t)TASK_READ(access, registers, regs[1]);
		arguments->expected = (uint32_t)TASK_READ(access, registers, regs[2]);
	}
	if (call == CALL_FUTEX_WAIT || call == CALL_FUTEX_WAKE) {
		uint64_t flags = x86 ? TASK_READ(access, registers, r10) :
				       TASK_READ(access, registers, regs[3]);

		arguments->expected = arguments->operation;
		arguments->operation =
			(call == CALL_FUTEX_WAIT ? FUTEX_WAIT_BITSET : FUTEX_WAKE_BITSET) |
			((uint32_t)flags & FUTEX_PRIVATE_FLAG);
		return true;
	}
	/* A timed wait goes on through this call after a stop, with its registers as they were. */
	if (call == (x86 ? X86_CALL_RESTART : ARM64_CALL_RESTART))
		return (uint64_t)BPF_CORE_READ(task, restart_block.futex.uaddr) ==
		       arguments->address;
	return call == (x86 ? X86_CALL_FUTEX : ARM64_CALL_FUTEX);
}

__noinline int futex_read_call(uint64_t address, struct futex_arguments *arguments)
{
	return can_read && arguments &&
	       read_call((void *)address, (void *)task_registers(address), TASK_BARE, arguments);
}

__noinline int futex_read_own_call(struct futex_arguments *arguments)
{
	void *task = bpf_get_current_task_btf();

	return can_read && arguments &&
	       read_call(task, (void *)bpf_task_pt_regs(task), TASK_TYPED, arguments);
}

/*
 * Takes the key of the futex_q whose pointer to its task may lie at @address. Returns true if that
 * futex_q is queued. Any other was woken just now or is left from an earlier call, so the search
 * goes on for a better one.
 */
__noinline int futex_read_key(struct lock_label *label, uint64_t address)
{
	struct futex_q___futex *queued =
		(void *)(address - bpf_core_field_offset(struct futex_q___futex, task));
	uint32_t offset, owner;
	uint64_t node;

	if (!can_read || !label)
		return false;
	offset = BPF_CORE_READ(queued, key.shared.offset);
	owner = offset & (KEY_OF_INODE | KEY_OF_MM);
	offset -= owner;
	if ((owner != KEY_OF_INODE && owner != KEY_OF_MM) ||
	    offset != (label->address & (page_bytes - 1)))
		return false;
	label->futex.inode = owner == KEY_OF_INODE ? BPF_CORE_READ(queued, key.shared.i_seq) : 0;
	label->futex.file_offset = BPF_CORE_READ(queued, key.shared.pgoff) * page_bytes + offset;
	node = (uint64_t)queued + bpf_core_field_offset(queued->list.node_list);
	return read_word(read_word(node + sizeof(node))) == node && read_word(node) != node;
}

__noinline int futex_search_chunk(struct lock_label *label, uint64_t task, uint64_t start)
{
	uint64_t words[QUEUE_CHUNK_WORDS];

	if (!can_read)
		return false;
	bpf_probe_read_kernel(words, sizeof(words), (void *)start);
#pragma unroll
	for (uint32_t at = 0; at < QUEUE_CHUNK_WORDS; at++)
		if (words[at] == task && futex_read_key(label, start + at * sizeof(*words)))
			return true;
	return false;
}

/* The kernel's own key says which memory is shared. Looking up the mapping would take a lock. */
__noinline int futex_describe(struct lock_label *label, uint64_t address,
			      const struct futex_arguments *arguments)
{
	struct task_struct___task *task = (void *)address;
	uint64_t start;

	if (!can_read || !label || !arguments)
		return 0;
	*label = (struct lock_label){ .address = arguments->address };
	label->futex = (struct futex_label){ .expected = (uint16_t)arguments->expected };
	label->instance_id = process_instance_id(task, TASK_BARE);
	BPF_CORE_READ_INTO(&label->futex.comm, task, group_leader, comm);
	if (arguments->operation & FUTEX_PRIVATE_FLAG)
		return 0;
	start = task_registers(address);
	for (uint32_t chunk = 0; chunk < QUEUE_CHUNKS; chunk++) {
		start -= QUEUE_CHUNK_WORDS * sizeof(start);
		if (futex_search_chunk(label, address, start))
			break;
	}
	return 0;
}
