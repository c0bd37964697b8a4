// SPDX-License-Identifier: MIT
#include "bpf/progs/locks/holder.h"

#include "bpf/progs/kernel/cgroup.h"
#include "bpf/progs/kernel/task.h"
#include "bpf/progs/locks/owner.h"

const volatile struct owner_layout owner_layout;

/* What the last run of read_holder was asked, and found. */
struct wait_labels holder_question __attribute__((aligned(64)));

/* A task is freed only after an RCU grace period, which cannot pass while a program runs. */
__noinline int holder_describe(struct wait_labels *labels)
{
	uint64_t address, owner, id;
	int offset;

	if (!can_read || !labels)
		return 0;
	offset = owner_offset(&owner_layout, labels->key.type);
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

/* Never attached: user space runs it, for a lock that something is waiting for. */
SEC("raw_tp")
int read_holder(void *context __attribute__((unused)))
{
	return holder_describe(&holder_question);
}
