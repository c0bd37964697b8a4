/* SPDX-License-Identifier: MIT */
/*
 * Finds the member that is a lock at a given offset in a BTF type. Finding one also confirms that
 * the type was guessed right. It keeps no state, so any thread may call it.
 */
#ifndef LOCKTOP_BPF_NAMES_BTF_MEMBER_H
#define LOCKTOP_BPF_NAMES_BTF_MEMBER_H

#include "bpf/kernel/types.h"
#include "model/data/wait_type.h"

/* If such a @lock is at @offset, appends its member path to @path, as in ".node[0].lock". */
bool btf_member_find_lock(const struct kernel_types *types, __u32 type, uint64_t offset,
			  enum wait_type lock, char *path, size_t size);

#endif
