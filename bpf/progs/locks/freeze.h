/* SPDX-License-Identifier: MIT */
/*
 * Recognizes the per-CPU rwsems with which a file system is frozen. A super_block has one for each
 * level of the freeze: writes, page faults, and the file system's own transactions. Whoever changes
 * the file system reads one of them, and the freezer takes each in turn for writing.
 */
#ifndef LOCKTOP_BPF_PROGS_LOCKS_FREEZE_H
#define LOCKTOP_BPF_PROGS_LOCKS_FREEZE_H

#include "bpf/progs/kernel/common.h"
#include "bpf/progs/shared/labels.h"

int freeze_find_super_block(struct lock_label *label, uint64_t address);

/* Fills in @label if the lock of @type at @address is one of those. */
static __always_inline bool is_freeze_lock(struct lock_label *label, uint64_t address,
					   uint32_t type)
{
	return (type == TYPE_PCPU_SEM_READ || type == TYPE_PCPU_SEM_WRITE) &&
	       freeze_find_super_block(label, address);
}

/* All levels count as one lock. The freezer waits for the writers, which is another lock. */
static __always_inline uint64_t freeze_lock_id(const struct lock_label *label, uint32_t type)
{
	return hash_add(hash_add(label->instance_id, label->address - label->offset), type);
}

#endif
