// SPDX-License-Identifier: MIT
#include "bpf/names/slabs.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "bpf/kernel/memory.h"

#define GIB (UINT64_C(1) << 30)

/* Room for memory that is plugged in later. Locks that lie beyond it get no names. */
#define SPAN_SLACK (64 * GIB)

/*
 * Most caches are named "STRUCT" or "STRUCT_cache". These are the exceptions. Where a cache is
 * listed twice, the first struct that the kernel has is used.
 */
static const struct {
	const char *cache, *type;
} cache_types[] = {
	{ "filp", "file" },
	{ "files_cache", "files_struct" },
	{ "file_lock_ctx", "file_lock_context" },
	{ "fs_cache", "fs_struct" },
	{ "sighand_cache", "sighand_struct" },
	{ "signal_cache", "signal_struct" },
	{ "sock_inode_cache", "sockfs_inode" },
	{ "sock_inode_cache", "socket_alloc" },
	{ "shmem_inode_cache", "shmem_inode_info" },
	{ "ext4_inode_cache", "ext4_inode_info" },
	{ "jbd2_journal_head", "journal_head" },
	{ "mqueue_inode_cache", "mqueue_inode_info" },
	{ "bdev_cache", "bdev_inode" },
	{ "UNIX", "unix_sock" },
	{ "UNIX-STREAM", "unix_sock" },
	{ "TCP", "tcp_sock" },
	{ "TCPv6", "tcp6_sock" },
	{ "UDP", "udp_sock" },
	{ "UDPv6", "udp6_sock" },
	{ "NETLINK", "netlink_sock" },
};

static __u32 type_of(const struct kernel_types *types, const char *cache)
{
	const char *suffix = strstr(cache, "_cache");
	char name[64];

	for (size_t i = 0; i < ARRAY_SIZE(cache_types); i++)
		if (!strcmp(cache, cache_types[i].cache) &&
		    kernel_types_struct(types, cache_types[i].type))
			return kernel_types_struct(types, cache_types[i].type);
	snprintf(name, sizeof(name), "%.*s", suffix ? (int)(suffix - cache) : 0, cache);
	return kernel_types_struct(types, cache) ?: kernel_types_struct(types, name);
}

/* The cache of a module's struct starts with the module's name, as "nfs_inode_cache" does. */
static void find_type(struct module_types *modules, struct slab_cache *cache)
{
	cache->type = type_of(cache->types, cache->name);
	for (char *end = cache->name; !cache->type && (end = strchr(end + 1, '_'));) {
		*end = '\0';
		cache->types = module_types_of(modules, cache->name);
		*end = '_';
		cache->type = type_of(cache->types, cache->name);
	}
}

bool slabs_read_cache(struct tracer *tracer, struct module_types *modules, uint64_t address,
		      struct slab_cache *cache)
{
	uint32_t name, size, refcount_offset;
	int32_t refcount;

	if (!address ||
	    !MEMBER_OFFSETS(&tracer->types, AT(name, "kmem_cache", "name"),
			    AT(size, "kmem_cache", "object_size"),
			    AT(refcount_offset, "kmem_cache", "refcount")) ||
	    kernel_memory_read(tracer, address + size, &cache->size, sizeof(cache->size)) ||
	    kernel_memory_read(tracer, address + refcount_offset, &refcount, sizeof(refcount)) ||
	    !kernel_memory_text(tracer, kernel_memory_word(tracer, address + name), cache->name,
				sizeof(cache->name)) ||
	    !cache->name[0])
		return false;

	cache->type = 0;
	cache->types = &tracer->types;
	/* A merged cache keeps the name of whichever user came first. */
	if (refcount > 1 && strncmp(cache->name, "kmalloc-", strlen("kmalloc-")) != 0)
		snprintf(cache->name, sizeof(cache->name), "merged-%u", cache->size);
	else
		find_type(modules, cache);
	/* No struct is larger than its objects, except task_struct, which x86 cuts to fit. */
	if (cache->type && btf__resolve_size(cache->types->btf, cache->type) > cache->size &&
	    strcmp(cache->name, "task_struct") != 0)
		cache->type = 0;
	return true;
}

/*
 * A slab page is marked by a page flag until Linux 6.9, then by a cleared bit in page_type, and
 * since Linux 6.12 by PGTY_slab.
 */
static bool find_slab_marker(const struct kernel_types *types, struct memory_map *map)
{
	long type = kernel_types_enum(types, "pagetype", "PGTY_slab"), bit;

	MEMBER_OFFSETS(types, AT(map->mark_offset, "page", "page_type"));
	if (type >= 0) {
		map->mark_mask = 0xffU << 24;
		map->mark_value = (uint32_t)type << 24;
	} else if ((bit = kernel_types_enum(types, "pageflags", "PG_slab")) >= 0) {
		map->mark_offset = 0;
		map->mark_mask = map->mark_value = 1U << bit;
	} else if ((bit = kernel_types_enum(types, "pagetype", "PG_slab")) >= 0) {
		map->mark_value = (uint32_t)kernel_types_enum(types, "pagetype", "PAGE_TYPE_BASE");
		map->mark_mask = map->mark_value | (uint32_t)bit;
	}
	return map->mark_mask;
}

static void list_inode_locks(const struct kernel_types *types, struct memory_map *map)
{
	static const enum wait_type kinds[] = { TYPE_RWSEM_WRITE, TYPE_SPINLOCK, TYPE_RT_MUTEX };
	__u32 inode = kernel_types_struct(types, "inode");
	long size = kernel_types_size(types, "inode");
	size_t count = 0;

	for (uint32_t offset = 4; offset < size && count < INODE_LOCKS_MAX; offset += 4) {
		for (size_t kind = 0; kind < ARRAY_SIZE(kinds); kind++) {
			char path[128] = "";

			if (kernel_types_find_lock(types, inode, offset, kinds[kind], path,
						   sizeof(path))) {
				map->inode_locks[count++] = offset;
				break;
			}
		}
	}
}

/* The cache that the BPF programs find for @object, or 0 if no slab object starts there. */
static uint64_t cache_of(struct tracer *tracer, uint64_t object)
{
	struct lock_cache_entry *query = &tracer->programs->bss->identity_query;

	query->label.address = object;
	return tracer_run(tracer->programs->progs.identify_lock) && query->cache_pointer &&
			       !query->label.offset ?
		       kernel_memory_word(tracer, query->cache_pointer) :
		       0;
}

static bool is_in_cache(struct tracer *tracer, uint64_t object, const char *name)
{
	uint64_t cache = cache_of(tracer, object);
	uint32_t offset;
	char seen[32];

	return cache && MEMBER_OFFSETS(&tracer->types, AT(offset, "kmem_cache", "name")) &&
	       kernel_memory_text(tracer, kernel_memory_word(tracer, cache + offset), seen,
				  sizeof(seen)) &&
	       !strcmp(seen, name);
}

/* The value of the pointer @member of our own task_struct, or 0. */
static uint64_t own_task_pointer(struct tracer *tracer, const char *member)
{
	long offset = kernel_types_offset(&tracer->types, "task_struct", member);

	return offset < 0 ? 0 :
			    kernel_memory_word(tracer,
					       tracer->programs->bss->own_task + (uint64_t)offset);
}

/* The number of pages that physical memory spans, holes included, or 0 if that is unknown. */
static uint64_t spanned_pages(void)
{
	FILE *zones = fopen("/proc/zoneinfo", "re");
	uint64_t spanned = 0, first = UINT64_MAX, end = 0;
	char line[256];

	if (!zones)
		return 0;
	while (fgets(line, sizeof(line), zones)) {
		uint64_t number = strtoull(line + strcspn(line, "0123456789"), NULL, 10);

		/* Only a populated zone lists start_pfn, and does so after its span. */
		if (strstr(line, " spanned ")) {
			spanned = number;
		} else if (strstr(line, " start_pfn:")) {
			first = MIN(first, number);
			end = MAX(end, number + spanned);
		}
	}
	fclose(zones);
	return end ? end - first : 0;
}

/*
 * KASLR moves the direct map and vmemmap by whole gigabytes, and only data symbols would give their
 * addresses. One known struct page, that of our own stack, leaves few candidates for their relative
 * position. The right candidate puts our task_struct and sighand_struct in the caches of those
 * names. A wrong one reads nothing but vmemmap.
 */
static bool find_vmemmap(struct tracer *tracer, struct memory_map *map)
{
	uint64_t task = tracer->programs->bss->own_task, page, step, sighand;
	uint64_t span = spanned_pages() << map->page_shift;
	uint32_t pages;

	if (!span || !MEMBER_OFFSETS(&tracer->types, AT(pages, "vm_struct", "pages")))
		return false;
	page = kernel_memory_word(
		tracer,
		kernel_memory_word(tracer, own_task_pointer(tracer, "stack_vm_area") + pages));
	sighand = own_task_pointer(tracer, "sighand");
	span = (2 * span + SPAN_SLACK) / GIB * GIB;
	step = (GIB >> map->page_shift) * map->page_bytes;

	map->start = task / GIB * GIB - span;
	map->size = 2 * span;
	for (uint64_t tried = 0; page && tried < 2 * span / GIB; tried++) {
		uint64_t distance = (tried + 1) / 2 * step;

		map->pages = page - (page % GIB) % step + (tried % 2 ? -distance : distance) -
			     span / GIB * step;
		if (is_in_cache(tracer, task, "task_struct") &&
		    is_in_cache(tracer, sighand, "sighand_cache"))
			return true;
	}
	map->size = 0;
	return false;
}

bool slabs_start(struct tracer *tracer)
{
	struct memory_map *map = &tracer->programs->bss->memory_map;
	const struct kernel_types *types = &tracer->types;

	map->page_shift = (uint32_t)__builtin_ctzl((unsigned long)sysconf(_SC_PAGESIZE));
	map->page_bytes = (uint32_t)kernel_types_size(types, "page");
	list_inode_locks(types, map);
	if (!tracer->can_read || !find_slab_marker(types, map) ||
	    !MEMBER_OFFSETS(types, AT(map->cache_offset, "slab", "slab_cache"),
			    AT(map->size_offset, "kmem_cache", "size"),
			    AT(map->padding_offset, "kmem_cache", "red_left_pad")) ||
	    !find_vmemmap(tracer, map))
		return false;
	map->files_cache = cache_of(tracer, own_task_pointer(tracer, "files"));
	map->sighand_cache = cache_of(tracer, own_task_pointer(tracer, "sighand"));
	map->signal_cache = cache_of(tracer, own_task_pointer(tracer, "signal"));
	return true;
}
