// SPDX-License-Identifier: MIT
#include "bpf/progs/locks/holder.h"

#include "bpf/progs/kernel/cgroup.h"
#include "bpf/progs/kernel/task.h"
#include "bpf/progs/locks/owner.h"

/* For each type of lock, the offset of its owner, or a negative number if it records none. */
const volatile int32_t owner_offsets[TYPE_SET_BITS];

/* User space puts a lock here and runs read_holder, which adds the holder. */
struct wait_labels holder_query __attribute__((aligned(64)));

/* A task is freed only after an RCU grace period, which cannot pass while a program runs. */
__noinline int holder_describe(struct wait_labels *labels)
{
	uint64_t address, owner, id;
	int offset;

	if (!can_read || !labels)
		return 0;
	offset = owner_offsets[within(labels->key.type, TYPE_SET_BITS)];
	if (offset < 0)
		return 0;
	address = labels->lock.address;
	owner = read_word(address + (uint64_t)offset);
	owner = owner_decode(labels->key.type, offset ? read_word(address) : owner, owner);
	if (id_is_fixed(owner)) {
		labels->key.holder = owner;
		return 0;
	}
	id = task_describe((void *)owner, TASK_BARE, &labels->holder);
	labels->key.holder = id;
	labels->key.holder_cgroup = cgroup_id_read(owner);
	return 0;
}

/* Never attached: user space runs it, for a lock that a waiter keeps in existence. */
SEC("raw_tp")
int read_holder(void *context __attribute__((unused)))
{
	return holder_describe(&holder_query);
}
