// SPDX-License-Identifier: MIT
#include "bpf/progs/locks/holder.h"

#include "bpf/progs/kernel/cgroup.h"
#include "bpf/progs/kernel/task.h"
#include "bpf/progs/locks/owner.h"
#include "bpf/progs/locks/reader.h"

/* For each type of lock, the offset of its owner, or a negative number if it records none. */
const volatile int32_t owner_offsets[TYPE_SET_BITS];

/* For each type with an owner, the offsets of the pointer to its first waiter, and of that task. */
const volatile uint32_t first_waiter_offsets[TYPE_SET_BITS], waiter_task_offsets[TYPE_SET_BITS];

/* User space puts a lock here and runs read_holder, which adds the holder. */
struct wait_labels holder_query __attribute__((aligned(64)));

__noinline uint64_t holder_of(uint32_t type, uint64_t lock)
{
	int offset = owner_offsets[within(type, TYPE_SET_BITS)];
	uint64_t owner;

	if (!can_read || offset < 0)
		return ID_NONE;
	owner = read_word(lock + (uint64_t)offset);
	return owner_decode(type, offset ? read_word(lock) : owner, owner);
}

__noinline uint64_t holder_reader(uint32_t type, uint64_t lock, uint32_t alone)
{
	uint64_t at = TYPE_RWSEM_WRITE, task;

	if (!can_read || !type_set_has(RWSEM_TYPES, type))
		return 0;
	task = owner_last_reader(read_word(lock), read_word(lock + (uint64_t)owner_offsets[at]),
				 alone);
	return reader_seems_present(task, read_word(lock + first_waiter_offsets[at]),
				    waiter_task_offsets[at]) ?
		       task :
		       0;
}

__noinline uint64_t holder_first_waiter(uint32_t type, uint64_t lock)
{
	uint64_t at = within(type, TYPE_SET_BITS);

	return can_read ? read_word(read_word(lock + first_waiter_offsets[at]) +
				    waiter_task_offsets[at]) :
			  0;
}

/* A task is freed only after an RCU grace period, which cannot pass while a program runs. */
__noinline int holder_describe(struct wait_labels *labels, uint32_t alone)
{
	uint64_t owner, task, id;

	if (!can_read || !labels)
		return 0;
	task = owner = holder_of(labels->key.type, labels->lock.address);
	if (owner == ID_READERS)
		task = holder_reader(labels->key.type, labels->lock.address, alone);
	labels->key.holder = owner;
	if (id_is_fixed(task))
		return 0;
	id = task_describe((void *)task, TASK_BARE, &labels->holder);
	if (owner == ID_READERS) {
		if (id == labels->key.task)
			return 0;
		labels->key.flags |= WAIT_UNCERTAIN;
	}
	labels->key.holder = id;
	labels->key.holder_cgroup = cgroup_id_read(task);
	return 0;
}

/* Never attached: user space runs it, for a lock that a waiter keeps in existence. */
SEC("raw_tp")
int read_holder(void *context __attribute__((unused)))
{
	return holder_describe(&holder_query, false);
}
