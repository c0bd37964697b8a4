/* SPDX-License-Identifier: MIT */
/*
 * Describes a request for a file lock. The hooks and the search for older waits both use this, so
 * all waits for one file and range have one lock. Call these only if can_read is true.
 */
#ifndef LOCKTOP_BPF_PROGS_LOCKS_FILE_REQUEST_H
#define LOCKTOP_BPF_PROGS_LOCKS_FILE_REQUEST_H

#include "bpf/progs/kernel/file_lock.h"
#include "bpf/progs/shared/labels.h"

#define FILE_TYPES (TYPE_BIT(TYPE_LEASE_WRITE + 1) - TYPE_BIT(TYPE_FLOCK_READ))

/* Each kind's type for writing follows its type for reading. */
static __always_inline uint32_t file_type_of(uint32_t flags, bool writes)
{
	return writes + (flags & FL_OFDLCK ? TYPE_OFD_LOCK_READ :
			 flags & FL_POSIX  ? TYPE_POSIX_LOCK_READ :
			 flags & FL_FLOCK  ? TYPE_FLOCK_READ :
					     TYPE_LEASE_READ);
}

static __always_inline bool file_type_writes(uint32_t type)
{
	return (type - TYPE_FLOCK_READ) % 2;
}

static __always_inline uint32_t file_type_kind(uint32_t type)
{
	return type - file_type_writes(type);
}

static __always_inline uint64_t file_lock_id(const struct lock_label *label)
{
	uint64_t file = hash_pair(label->address, label->instance_id);

	return hash_add(hash_add(file, label->request.start), label->request.end);
}

static __always_inline uint64_t file_instance_id(struct inode___file_lock *inode)
{
	return inode_instance_id(BPF_CORE_READ(inode, i_ino), BPF_CORE_READ(inode, i_generation));
}

/* Whether the inode that @label was made for still exists, and is in use. */
static __always_inline bool file_request_has_inode(const struct lock_label *label)
{
	struct inode___file_lock *inode = (void *)label->address;

	return file_instance_id(inode) == label->instance_id &&
	       BPF_CORE_READ(inode, i_count.counter) > 0;
}

/* @request is the address of a struct file_lock, or 0 for the breaker of a lease. */
static __always_inline void file_request_describe(struct lock_label *label, uint64_t address,
						  uint64_t request)
{
	struct inode___file_lock *inode = (void *)address;
	struct file_lock___file_lock *lock = (void *)request;

	*label = (struct lock_label){
		.address = address,
		.instance_id = file_instance_id(inode),
		.enclosing = ENCLOSING_INODE,
		.request.end = END_OF_FILE,
	};
	if (!request)
		return;
	label->request.start = BPF_CORE_READ(lock, fl_start);
	label->request.end = BPF_CORE_READ(lock, fl_end);
	label->request.owner = (uint64_t)FILE_LOCK_READ(request, owner);
}

#endif
