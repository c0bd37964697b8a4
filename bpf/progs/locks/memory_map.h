/* SPDX-License-Identifier: MIT */
/*
 * What the BPF programs need to find the slab object at an address. bpf/names/slabs.c fills it in.
 */
#ifndef LOCKTOP_BPF_PROGS_LOCKS_MEMORY_MAP_H
#define LOCKTOP_BPF_PROGS_LOCKS_MEMORY_MAP_H

#include <stdbool.h>
#include <stdint.h>

#define INODE_LOCKS_MAX 16
#define SLAB_ORDER_MAX 5

struct memory_map {
	/* A range that contains the direct map. Its size is 0 if slabs cannot be found. */
	uint64_t start, size;
	uint64_t pages; /* the address of the struct page for start */
	uint32_t page_shift, page_bytes;

	/* The test for a slab page, on 32 bits of its struct page, and the offset of its cache. */
	uint32_t mark_offset, mark_mask, mark_value, cache_offset;
	/* The offsets of size and red_left_pad in a struct kmem_cache. */
	uint32_t size_offset, padding_offset;
	/* The slab caches of a process's structs. */
	uint64_t files_cache, sighand_cache, signal_cache;
	/* The offsets of the locks in a struct inode, ending with 0. */
	uint32_t inode_locks[INODE_LOCKS_MAX];
};

/* The second word of a struct page has this bit set in the tail pages of a compound page. */
#define PAGE_TAIL_OFFSET 8
#define PAGE_TAIL 1

static inline uint64_t memory_page_of(const struct memory_map *map, uint64_t address)
{
	return map->pages + ((address - map->start) >> (map->page_shift & 63)) * map->page_bytes;
}

#ifdef __bpf__
extern struct memory_map memory_map;

static inline bool in_direct_map(const void *word)
{
	return (uint64_t)word - memory_map.start < memory_map.size;
}
#endif

#endif
