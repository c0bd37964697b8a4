// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <stdio.h>

#include "bpf/kernel/memory.h"
#include "bpf/names/namers.h"

#define FUTEX_NEIGHBOURS 4

static bool name_variable(struct naming *naming, uint64_t offset)
{
	const struct kernel_types *types = &naming->names->tracer->types;

	for (__u32 i = 0; i < btf_vlen(types->percpu); i++) {
		const struct btf_var_secinfo *place = btf_var_secinfos(types->percpu) + i;
		const struct btf_type *variable = btf__type_by_id(types->btf, place->type);

		if (offset - place->offset < place->size)
			return naming_try(naming, kernel_types_name(types, variable),
					  variable->type, offset - place->offset);
	}
	return false;
}

bool name_per_cpu(struct naming *naming)
{
	const struct lock_names *names = naming->names;

	for (unsigned int cpu = 0;
	     !naming->lock->cache && names->runqueue_offset >= 0 && cpu < names->tracer->cpus;
	     cpu++) {
		uint64_t runqueue = names->runqueues[cpu] ?: wait_maps_runqueue(names->maps, cpu);
		uint64_t offset =
			naming->lock->address - runqueue + (uint64_t)names->runqueue_offset;

		if (runqueue && offset < names->tracer->types.percpu->size &&
		    name_variable(naming, offset)) {
			snprintf(naming->object, sizeof(naming->object), "CPU %u", cpu);
			return true;
		}
	}
	return false;
}

/* The number of the NUMA node that @data describes, or -1 if it describes none. */
static int node_number(struct tracer *tracer, uint64_t data)
{
	uint32_t back, id;
	int number;

	if (!data ||
	    !MEMBER_OFFSETS(&tracer->types, AT(back, "pglist_data", "node_zones[0].zone_pgdat"),
			    AT(id, "pglist_data", "node_id")) ||
	    kernel_memory_word(tracer, data + back) != data ||
	    kernel_memory_read(tracer, data + id, &number, sizeof(number)))
		return -1;
	return number;
}

bool name_zone(struct naming *naming)
{
	struct tracer *tracer = naming->names->tracer;
	uint32_t lock, node, name, zones_end;
	uint64_t zone, data;
	char text[32];
	int number;

	if (naming->lock->cache ||
	    !MEMBER_OFFSETS(&tracer->types, AT(lock, "zone", "lock"),
			    AT(node, "zone", "zone_pgdat"), AT(name, "zone", "name"),
			    AT(zones_end, "pglist_data", "node_zonelists")))
		return false;
	zone = naming->lock->address - lock;
	data = kernel_memory_word(tracer, zone + node);
	if (zone - data >= zones_end ||
	    (zone - data) % (uint64_t)kernel_types_size(&tracer->types, "zone") ||
	    (number = node_number(tracer, data)) < 0 ||
	    !kernel_memory_text(tracer, kernel_memory_word(tracer, zone + name), text,
				sizeof(text)) ||
	    !naming_try(naming, "zone", kernel_types_struct(&tracer->types, "zone"), lock))
		return false;
	snprintf(naming->object, sizeof(naming->object), "node %d %s", number, text);
	return true;
}

static bool is_list(struct tracer *tracer, uint64_t head)
{
	return kernel_memory_word(tracer, kernel_memory_word(tracer, head) + sizeof(uint64_t)) ==
	       head;
}

bool name_lru(struct naming *naming)
{
	struct tracer *tracer = naming->names->tracer;
	uint32_t lock, node, within = 0;
	int number;

	MEMBER_OFFSETS(&tracer->types, AT(within, "mem_cgroup_per_node", "lruvec"));
	if (!MEMBER_OFFSETS(&tracer->types, AT(lock, "lruvec", "lru_lock"),
			    AT(node, "lruvec", "pgdat")) ||
	    (naming->lock->cache && naming->lock->offset != within + lock))
		return false;
	number = node_number(tracer,
			     kernel_memory_word(tracer, naming->lock->address - lock + node));
	if (number < 0 ||
	    !naming_try(naming, "lruvec", kernel_types_struct(&tracer->types, "lruvec"), lock))
		return false;
	snprintf(naming->object, sizeof(naming->object), "node %d", number);
	return true;
}

/* A struct page holds no other lock. */
bool name_page_table(struct naming *naming)
{
	struct tracer *tracer = naming->names->tracer;
	const struct memory_map *map = &tracer->programs->bss->memory_map;
	const char *type = kernel_types_struct(&tracer->types, "ptdesc") ? "ptdesc" : "page";
	uint64_t offset = naming->lock->address - map->pages;

	return offset < (map->size >> map->page_shift) * map->page_bytes &&
	       naming_try(naming, type, kernel_types_struct(&tracer->types, type),
			  offset % map->page_bytes);
}

/* No other table has a lock at this place in each cache line, with a list after it. */
bool name_futex(struct naming *naming)
{
	struct tracer *tracer = naming->names->tracer;
	long size = kernel_types_size(&tracer->types, "futex_hash_bucket");
	uint32_t lock, chain, lists = 0;
	uint64_t bin;

	if (!MEMBER_OFFSETS(&tracer->types, AT(lock, "futex_hash_bucket", "lock"),
			    AT(chain, "futex_hash_bucket", "chain")) ||
	    naming->lock->address % (uint64_t)size != lock)
		return false;
	bin = naming->lock->address - lock;
	for (long away = -FUTEX_NEIGHBOURS; away <= FUTEX_NEIGHBOURS; away++) {
		uint64_t head = bin + (uint64_t)(away * size) + chain;

		/* In a slab, the neighbours could be other objects of the same size. */
		if (!naming->lock->cache || naming->lock->offset >= (uint64_t)size)
			lists += is_list(tracer, head);
	}
	return lists > FUTEX_NEIGHBOURS &&
	       naming_try(naming, "futex_hash_bucket",
			  kernel_types_struct(&tracer->types, "futex_hash_bucket"), lock);
}
