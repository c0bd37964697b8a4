/* SPDX-License-Identifier: MIT */
/*
 * Looks up struct offsets and sizes, enum values and per-CPU variables in the running kernel's BTF.
 * A result is negative if the kernel has no such thing. Once open, the types never change, so any
 * thread may use them.
 */
#ifndef LOCKTOP_BPF_KERNEL_TYPES_H
#define LOCKTOP_BPF_KERNEL_TYPES_H

#include <bpf/btf.h>

#include "model/base/idmap.h"
#include "model/data/wait_type.h"

struct kernel_types {
	struct btf *btf;
	const struct kernel_types *base; /* for a module, the kernel's types */
	struct idmap structs;		 /* from the hash of a name to a BTF id */
	const struct btf_type *percpu;	 /* the section of per-CPU variables, or NULL */
};

/* Call kernel_types_close() even if these fail. */
int kernel_types_open(struct kernel_types *types);
int kernel_types_open_module(struct kernel_types *types, const struct kernel_types *base,
			     const char *module);
void kernel_types_close(struct kernel_types *types);

/* The id of the struct called @name, or 0. */
__u32 kernel_types_struct(const struct kernel_types *types, const char *name);

/* The offset of a member, such as "se.cfs_rq", in the struct named @type. */
long kernel_types_offset(const struct kernel_types *types, const char *type, const char *path);
long kernel_types_size(const struct kernel_types *types, const char *type);

struct wanted_offset {
	uint32_t *offset; /* becomes 0 if the member is missing */
	const char *type, *path;
	const char *old_path; /* tried if the kernel lacks the path; may be NULL */
};

/* Fills in a list that ends with a zeroed item. Returns true if the kernel has all the members. */
bool kernel_types_offsets(const struct kernel_types *types, const struct wanted_offset *wanted);

/* As in MEMBER_OFFSETS(types, AT(offset, "inode", "i_ino"), ...). */
#define MEMBER_OFFSETS(types, ...) \
	kernel_types_offsets(types, (const struct wanted_offset[]){ __VA_ARGS__, { 0 } })
#define AT(variable, ...)                                  \
	{                                                  \
		.offset = &(variable), .type = __VA_ARGS__ \
	}

/* The same for a member of the struct @offsets that has the name of the kernel's member. */
#define AT_MEMBER(offsets, type, member) AT((offsets)->member, #type, #member)

/* The same for the saved stack pointer in a task_struct, on x86-64 and arm64. */
#define AT_STACK_POINTER(variable) AT(variable, "task_struct", "thread.sp", "thread.cpu_context.sp")

/* A variable's offset in the per-CPU section. Its base varies, so use only differences of two. */
long kernel_types_percpu(const struct kernel_types *types, const char *variable);

/* The value of @enumerator in the enum named @type. This scans all types. */
long kernel_types_enum(const struct kernel_types *types, const char *type, const char *enumerator);

/*
 * If @type has such a @lock at @offset, appends its member path to @path, as in ".node[0].lock".
 * Finding one also confirms that the type was guessed right.
 */
bool kernel_types_find_lock(const struct kernel_types *types, __u32 type, uint64_t offset,
			    enum wait_type lock, char *path, size_t size);

static inline const char *kernel_types_name(const struct kernel_types *types,
					    const struct btf_type *type)
{
	return btf__name_by_offset(types->btf, type->name_off);
}

#endif
