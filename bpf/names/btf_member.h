/* SPDX-License-Identifier: MIT */
/*
 * Finds the lock at an offset within a type, which checks a guess at that type as well.
 */
#ifndef LOCKTOP_BPF_NAMES_BTF_MEMBER_H
#define LOCKTOP_BPF_NAMES_BTF_MEMBER_H

#include "bpf/kernel/types.h"
#include "model/data/wait_type.h"

/* Appends the way to a lock of @lock's kind to @path, as in ".node[0].lock", if one is there. */
bool btf_member_find_lock(const struct kernel_types *types, __u32 type, uint64_t offset,
			  enum wait_type lock, char *path, size_t size);

#endif
