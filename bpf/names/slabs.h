/* SPDX-License-Identifier: MIT */
/*
 * Lets the BPF programs find the slab object around an address, and finds the struct that a
 * slab cache holds. It reads kernel memory, so one thread at a time calls it.
 */
#ifndef LOCKTOP_BPF_NAMES_SLABS_H
#define LOCKTOP_BPF_NAMES_SLABS_H

#include "bpf/kernel/module_types.h"
#include "bpf/kernel/tracer.h"

struct slab_cache {
	char name[64]; /* "merged-SIZE" if the kernel has merged several caches */
	__u32 type;    /* the BTF id of its objects, or 0 */
	const struct kernel_types *types; /* those that the id belongs to */
	uint32_t size;
};

/* Fills in the memory map of the BPF programs. Returns false if slabs cannot be found. */
bool slabs_start(struct tracer *tracer);

/* Returns false if @address cannot be read as a struct kmem_cache. */
bool slabs_read_cache(struct tracer *tracer, struct module_types *modules, uint64_t address,
		      struct slab_cache *cache);

#endif
