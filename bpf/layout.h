/* SPDX-License-Identifier: MIT */
/*
 * Where things lie in the running kernel's memory, by its BTF.
 *
 * Every result is negative where the kernel has no such thing. A look-up by name scans all types,
 * in up to a millisecond, so keep what it returns.
 */
#ifndef LOCKTOP_BPF_LAYOUT_H
#define LOCKTOP_BPF_LAYOUT_H

#include <bpf/btf.h>

/* The offset of a member, such as "se.cfs_rq" or "node[1].lock", in the struct named @type. */
long layout_offset(const struct btf *btf, const char *type, const char *path);
long layout_size(const struct btf *btf, const char *type);

/* The offset of a variable in the per-CPU section. Only distances between two are portable. */
long layout_percpu(const struct btf *btf, const char *variable);

/* The value of @enumerator in the enum named @type, or in any enum if that is NULL. */
long layout_enum(const struct btf *btf, const char *type, const char *enumerator);

/* As layout_offset(), without a search. @id, a struct or union, becomes the member's type. */
long layout_member(const struct btf *btf, __u32 *id, const char *path);

/* The type behind any typedefs and qualifiers. */
const struct btf_type *layout_resolve(const struct btf *btf, __u32 id);

#endif
