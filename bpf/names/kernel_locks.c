// SPDX-License-Identifier: MIT
#include "bpf/names/kernel_locks.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/socket.h>

#include "bpf/kernel/memory.h"
#include "bpf/names/proofs.h"
#include "bpf/names/slabs.h"
#include "bpf/names/sockets.h"

#define FUTEX_NEIGHBOURS 4

/* Sets the text to @prefix and the member path, if @type has such a lock at @offset. */
static bool try_type(struct naming *naming, const struct kernel_types *types, const char *prefix,
		     __u32 type, uint64_t offset)
{
	snprintf(naming->text, sizeof(naming->text), "%s", prefix);
	return kernel_types_find_lock(types, type, offset, naming->type, naming->text,
				      sizeof(naming->text));
}

/* The same for a struct, whose name is the prefix. */
static bool try_struct(struct naming *naming, const char *name, uint64_t offset)
{
	const struct kernel_types *types = &naming->names->tracer->types;

	return try_type(naming, types, name, kernel_types_struct(types, name), offset);
}

static bool name_per_cpu_variable(struct naming *naming, uint64_t offset)
{
	const struct kernel_types *types = &naming->names->tracer->types;

	for (__u32 i = 0; i < btf_vlen(types->percpu); i++) {
		const struct btf_var_secinfo *info = btf_var_secinfos(types->percpu) + i;
		const struct btf_type *variable = btf__type_by_id(types->btf, info->type);

		if (offset - info->offset < info->size)
			return try_type(naming, types, kernel_types_name(types, variable),
					variable->type, offset - info->offset);
	}
	return false;
}

/* Each CPU's per-CPU area is located by the address of its runqueue. */
static bool name_per_cpu(struct naming *naming)
{
	const struct lock_names *names = naming->names;

	for (unsigned int cpu = 0;
	     !naming->lock->cache && names->runqueue_offset >= 0 && cpu < names->tracer->cpus;
	     cpu++) {
		uint64_t runqueue = names->runqueues[cpu] ?: wait_maps_runqueue(names->maps, cpu);
		uint64_t offset =
			naming->lock->address - runqueue + (uint64_t)names->runqueue_offset;

		if (runqueue && offset < names->tracer->types.percpu->size &&
		    name_per_cpu_variable(naming, offset)) {
			snprintf(naming->object, sizeof(naming->object), "CPU %u", cpu);
			return true;
		}
	}
	return false;
}

/* The number of the NUMA node, or -1 if @pgdat is not a pglist_data. */
static int node_number(struct tracer *tracer, uint64_t pgdat)
{
	uint32_t zones, zone_pgdat, id;
	int number;

	if (!pgdat ||
	    !MEMBER_OFFSETS(&tracer->types, AT(zones, "pglist_data", "node_zones"),
			    AT(zone_pgdat, "zone", "zone_pgdat"),
			    AT(id, "pglist_data", "node_id")) ||
	    kernel_memory_word(tracer, pgdat + zones + zone_pgdat) != pgdat ||
	    kernel_memory_read(tracer, pgdat + id, &number, sizeof(number)))
		return -1;
	return number;
}

static bool name_zone(struct naming *naming)
{
	struct tracer *tracer = naming->names->tracer;
	uint32_t lock, node, name, zones_end;
	uint64_t zone, pgdat;
	char text[32];
	int number;

	if (naming->lock->cache ||
	    !MEMBER_OFFSETS(&tracer->types, AT(lock, "zone", "lock"),
			    AT(node, "zone", "zone_pgdat"), AT(name, "zone", "name"),
			    AT(zones_end, "pglist_data", "node_zonelists")))
		return false;
	zone = naming->lock->address - lock;
	pgdat = kernel_memory_word(tracer, zone + node);
	if (zone - pgdat >= zones_end ||
	    (zone - pgdat) % (uint64_t)kernel_types_size(&tracer->types, "zone") ||
	    (number = node_number(tracer, pgdat)) < 0 ||
	    !kernel_memory_text(tracer, kernel_memory_word(tracer, zone + name), text,
				sizeof(text)) ||
	    !try_struct(naming, "zone", lock))
		return false;
	snprintf(naming->object, sizeof(naming->object), "node %d %s", number, text);
	return true;
}

static bool is_list_head(struct tracer *tracer, uint64_t head)
{
	return kernel_memory_word(tracer, kernel_memory_word(tracer, head) + sizeof(uint64_t)) ==
	       head;
}

static bool name_lru(struct naming *naming)
{
	struct tracer *tracer = naming->names->tracer;
	uint32_t lock, node, lruvec_offset = 0;
	int number;

	MEMBER_OFFSETS(&tracer->types, AT(lruvec_offset, "mem_cgroup_per_node", "lruvec"));
	if (!MEMBER_OFFSETS(&tracer->types, AT(lock, "lruvec", "lru_lock"),
			    AT(node, "lruvec", "pgdat")) ||
	    (naming->lock->cache && naming->lock->offset != lruvec_offset + lock))
		return false;
	number = node_number(tracer,
			     kernel_memory_word(tracer, naming->lock->address - lock + node));
	if (number < 0 || !try_struct(naming, "lruvec", lock))
		return false;
	snprintf(naming->object, sizeof(naming->object), "node %d", number);
	return true;
}

/* A lock within vmemmap is a page table lock, since a struct page holds no other. */
static bool name_page_table(struct naming *naming)
{
	struct tracer *tracer = naming->names->tracer;
	const struct memory_map *map = &tracer->programs->bss->memory_map;
	const char *type = kernel_types_struct(&tracer->types, "ptdesc") ? "ptdesc" : "page";
	uint64_t offset = naming->lock->address - map->pages;

	return offset < (map->size >> map->page_shift) * map->page_bytes &&
	       try_struct(naming, type, offset % map->page_bytes);
}

/*
 * Recognizes the futex hash table by its shape: no other array has a lock at this offset in each
 * element, followed by a valid list head.
 */
static bool name_futex(struct naming *naming)
{
	struct tracer *tracer = naming->names->tracer;
	long size = kernel_types_size(&tracer->types, "futex_hash_bucket");
	uint32_t lock, chain, lists = 0;
	uint64_t bucket;

	if (!MEMBER_OFFSETS(&tracer->types, AT(lock, "futex_hash_bucket", "lock"),
			    AT(chain, "futex_hash_bucket", "chain")) ||
	    naming->lock->address % (uint64_t)size != lock)
		return false;
	bucket = naming->lock->address - lock;
	for (long distance = -FUTEX_NEIGHBOURS; distance <= FUTEX_NEIGHBOURS; distance++) {
		uint64_t head = bucket + (uint64_t)(distance * size) + chain;

		/* In a slab, the neighbours could be other objects of the same size. */
		if (!naming->lock->cache || naming->lock->offset >= (uint64_t)size)
			lists += is_list_head(tracer, head);
	}
	return lists > FUTEX_NEIGHBOURS && try_struct(naming, "futex_hash_bucket", lock);
}

static bool name_by_offset(struct naming *naming, const char *prefix, uint64_t offset)
{
	snprintf(naming->text, sizeof(naming->text), "%.200s+0x%" PRIx64, prefix, offset);
	return true;
}

static bool name_by_enclosing_struct(struct naming *naming)
{
	static const char *const structs[ENCLOSING_STRUCTS] = {
		[ENCLOSING_INODE] = "inode",	      [ENCLOSING_FILE] = "file",
		[ENCLOSING_MM] = "mm_struct",	      [ENCLOSING_TASK] = "task_struct",
		[ENCLOSING_FILES] = "files_struct",   [ENCLOSING_SIGHAND] = "sighand_struct",
		[ENCLOSING_SIGNAL] = "signal_struct",
	};
	const struct lock_label *lock = naming->lock;
	const char *type = lock->enclosing < ENCLOSING_STRUCTS ? structs[lock->enclosing] : NULL;

	if (!type || !try_struct(naming, type, lock->offset))
		return false;
	objects_track(&naming->names->objects, naming->labels, naming->object);
	return true;
}

static bool name_freeze(struct naming *naming)
{
	if (naming->lock->enclosing != ENCLOSING_SB_WRITERS)
		return false;
	snprintf(naming->text, sizeof(naming->text), "%s",
		 objects_track(&naming->names->objects, naming->labels, naming->object));
	return true;
}

/* BTF has no types for global variables, but many are named after their struct. */
static bool name_static(struct naming *naming)
{
	const struct tracer *tracer = naming->names->tracer;
	struct symbol symbol;
	long size;

	if (!symbols_data(tracer->symbols, naming->lock->address, &symbol))
		return false;
	size = kernel_types_size(&tracer->types, symbol.name);
	if (size > 0 && symbol.size - (uint64_t)size < (uint64_t)size &&
	    try_struct(naming, symbol.name, symbol.offset))
		return true;
	if (symbol.offset)
		return name_by_offset(naming, symbol.name, symbol.offset);
	snprintf(naming->text, sizeof(naming->text), "%s", symbol.name);
	return true;
}

static bool read_cache(struct naming *naming, struct slab_cache *cache)
{
	return slabs_read_cache(naming->names->tracer, &naming->names->modules, naming->lock->cache,
				cache);
}

static bool try_cache_type(struct naming *naming, const struct slab_cache *cache)
{
	const struct btf_type *type = btf__type_by_id(cache->types->btf, cache->type);

	return try_type(naming, cache->types, kernel_types_name(cache->types, type), cache->type,
			naming->lock->offset);
}

static bool name_slab(struct naming *naming)
{
	struct slab_cache cache;

	/* With an enclosing struct, the offset is not relative to the slab object. */
	if (naming->lock->enclosing || !read_cache(naming, &cache))
		return false;
	if (cache.type ? try_cache_type(naming, &cache) : name_futex(naming))
		return true;
	return name_by_offset(naming, cache.name, naming->lock->offset);
}

/* Each protocol has its own struct, which starts with a struct sock and has further locks. */
static bool name_in_protocol(struct naming *naming)
{
	struct slab_cache cache;

	if (naming->lock->socket.family == AF_UNIX)
		return try_struct(naming, "unix_sock", naming->lock->offset);
	return read_cache(naming, &cache) &&
	       (try_cache_type(naming, &cache) ||
		name_by_offset(naming, cache.name, naming->lock->offset));
}

static bool name_proven(struct naming *naming)
{
	const struct lock_label *lock = naming->lock;
	const struct kernel_types *types;
	const char *name;

	if (lock->enclosing != ENCLOSING_PROVEN)
		return false;
	types = proofs_struct(&naming->names->modules, lock, &name);
	if (!try_type(naming, types, name, kernel_types_struct(types, name), lock->offset) &&
	    !(lock->object_kind == OBJECT_SOCKET && name_in_protocol(naming)))
		return false;
	if (lock->object_kind == OBJECT_SOCKET)
		sockets_name(&lock->socket, naming->object, sizeof(naming->object));
	else if (lock->object_kind == OBJECT_DESCRIPTOR)
		objects_name_descriptor(lock, naming->object);
	else if (lock->object_kind != OBJECT_NONE)
		objects_track(&naming->names->objects, naming->labels, naming->object);
	return true;
}

bool kernel_locks_name(struct naming *naming)
{
	static bool (*const namers[])(struct naming *) = { name_by_enclosing_struct,
							   name_proven,
							   name_freeze,
							   name_per_cpu,
							   name_page_table,
							   name_zone,
							   name_lru,
							   name_slab,
							   name_static,
							   name_futex };

	for (size_t i = 0; i < ARRAY_SIZE(namers); i++)
		if (namers[i](naming))
			return true;
	return false;
}
