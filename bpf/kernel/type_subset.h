/* SPDX-License-Identifier: MIT */
/*
 * To relocate the programs, libbpf searches all of the kernel's types once for each struct that the
 * programs declare. Given only the types that can match, it saves a quarter of locktop's start.
 */
#ifndef LOCKTOP_BPF_KERNEL_TYPE_SUBSET_H
#define LOCKTOP_BPF_KERNEL_TYPE_SUBSET_H

#include <bpf/btf.h>

/*
 * Writes to @fd, as raw BTF, the types of @kernel whose names occur in @programs, and all that
 * those contain. Pointers lose their targets, since no relocation follows one.
 */
int type_subset_write(int fd, const struct btf *kernel, const struct btf *programs);

#endif
