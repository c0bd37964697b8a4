/* SPDX-License-Identifier: MIT */
/*
 * How to get from an address to its slab object. User space finds this out, and both sides use it.
 */
#ifndef LOCKTOP_BPF_PROGS_LOCKS_MEMORY_MAP_H
#define LOCKTOP_BPF_PROGS_LOCKS_MEMORY_MAP_H

#include <stdint.h>

#define INODE_LOCKS_MAX 16
#define SLAB_ORDER_MAX 5

struct memory_map {
	/* The direct map lies within this range, which is empty where the rest is not known. */
	uint64_t start, size;
	uint64_t pages; /* the struct page of the first address */
	uint32_t page_shift, page_bytes;

	/* In a struct page: the 32 bits that mark a slab, and its cache. */
	uint32_t mark_offset, mark_mask, mark_value, cache_offset;
	/* In a struct kmem_cache. */
	uint32_t size_offset, padding_offset;
	/* The slab caches of a process's structs. */
	uint64_t files_cache, sighand_cache, signal_cache;
	/* In a struct inode, ending with 0. */
	uint32_t inode_locks[INODE_LOCKS_MAX];
};

/* The second word of a struct page has this bit in all but the first page of a block. */
#define PAGE_TAIL_OFFSET 8
#define PAGE_TAIL 1

static inline uint64_t memory_page_of(const struct memory_map *map, uint64_t address)
{
	return map->pages + ((address - map->start) >> (map->page_shift & 63)) * map->page_bytes;
}

#endif
