/* SPDX-License-Identifier: MIT */
/*
 * Finds the slab object around an address, and the struct that its cache holds.
 */
#ifndef LOCKTOP_BPF_NAMES_SLABS_H
#define LOCKTOP_BPF_NAMES_SLABS_H

#include "bpf/kernel/tracer.h"

struct slab_cache {
	char name[64]; /* by size alone, where the kernel has merged several */
	__u32 type;    /* of its objects, or 0 */
	uint32_t size;
};

/* Shows the kernel programs the way from an address to its slab. Returns whether it was found. */
bool slabs_start(struct tracer *tracer);

/* Returns false if @address is no slab cache. */
bool slabs_read_cache(struct tracer *tracer, uint64_t address, struct slab_cache *cache);

#endif
