// SPDX-License-Identifier: MIT
#include "bpf/kernel/types.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "model/base/hash.h"

#define DEPTH_MAX 16

static int index_types(struct kernel_types *types, __u32 first)
{
	if (!types->btf)
		return -errno;
	for (__u32 id = first, count = btf__type_cnt(types->btf); id < count; id++) {
		const struct btf_type *type = btf__type_by_id(types->btf, id);
		const char *name;

		if (btf_is_datasec(type) &&
		    !strcmp(kernel_types_name(types, type), ".data..percpu"))
			types->percpu = type;
		if (!btf_is_struct(type) || !type->name_off)
			continue;
		name = kernel_types_name(types, type);
		if (idmap_intern(&types->structs, hash_text(name, strlen(name)), id) == IDMAP_NONE)
			return -ENOMEM;
	}
	return 0;
}

int kernel_types_open(struct kernel_types *types)
{
	*types = (struct kernel_types){ .btf = btf__load_vmlinux_btf() };
	return index_types(types, 1);
}

int kernel_types_open_module(struct kernel_types *types, const struct kernel_types *base,
			     const char *module)
{
	*types = (struct kernel_types){ .btf = btf__load_module_btf(module, base->btf),
					.base = base };
	return index_types(types, btf__type_cnt(base->btf));
}

void kernel_types_close(struct kernel_types *types)
{
	btf__free(types->btf);
	idmap_free(&types->structs);
}

__u32 kernel_types_struct(const struct kernel_types *types, const char *name)
{
	uint32_t id = idmap_get(&types->structs, hash_text(name, strlen(name)));

	if (id != IDMAP_NONE)
		return id;
	return types->base ? kernel_types_struct(types->base, name) : 0;
}

/* The type behind any typedefs and qualifiers. */
static const struct btf_type *resolve(const struct btf *btf, __u32 id)
{
	int resolved = btf__resolve_type(btf, id);

	return btf__type_by_id(btf, resolved < 0 ? 0 : (__u32)resolved);
}

/* Bit-fields have no offset in bytes, and count as absent. */
static long find_member(const struct btf *btf, __u32 *id, const char *name, size_t length)
{
	const struct btf_type *type = resolve(btf, *id);

	for (__u32 i = 0; btf_is_composite(type) && i < btf_vlen(type); i++) {
		const struct btf_member *member = btf_members(type) + i;
		const char *member_name = btf__name_by_offset(btf, member->name_off);
		__u32 inner = member->type;
		long offset = 0;

		if (!*member_name)
			offset = find_member(btf, &inner, name, length);
		else if (strncmp(member_name, name, length) != 0 || member_name[length])
			continue;
		if (offset >= 0 && !btf_member_bitfield_size(type, i)) {
			*id = inner;
			return btf_member_bit_offset(type, i) / 8 + offset;
		}
	}
	return -ENOENT;
}

long kernel_types_offset(const struct kernel_types *types, const char *type, const char *path)
{
	__u32 id = kernel_types_struct(types, type);
	long total = 0;

	if (!id)
		return -ENOENT;
	while (*path) {
		size_t length = strcspn(path, ".");
		long offset = find_member(types->btf, &id, path, length);

		if (offset < 0)
			return offset;
		total += offset;
		path += length + (path[length] == '.');
	}
	return total;
}

bool kernel_types_offsets(const struct kernel_types *types, const struct wanted_offset *wanted)
{
	bool all = true;

	for (; wanted->offset; wanted++) {
		long offset = kernel_types_offset(types, wanted->type, wanted->path);

		if (offset < 0 && wanted->old_path)
			offset = kernel_types_offset(types, wanted->type, wanted->old_path);
		*wanted->offset = offset < 0 ? 0 : (uint32_t)offset;
		all &= offset >= 0;
	}
	return all;
}

long kernel_types_size(const struct kernel_types *types, const char *type)
{
	__u32 id = kernel_types_struct(types, type);

	return id ? (long)btf__type_by_id(types->btf, id)->size : -ENOENT;
}

long kernel_types_percpu(const struct kernel_types *types, const char *variable)
{
	for (__u32 i = 0; types->percpu && i < btf_vlen(types->percpu); i++) {
		const struct btf_var_secinfo *info = btf_var_secinfos(types->percpu) + i;

		if (!strcmp(kernel_types_name(types, btf__type_by_id(types->btf, info->type)),
			    variable))
			return info->offset;
	}
	return -ENOENT;
}

static long find_enumerator(const struct btf *btf, const struct btf_type *type, const char *name)
{
	for (__u32 i = 0; i < btf_vlen(type); i++) {
		bool wide = btf_is_enum64(type);
		__u32 name_offset =
			wide ? btf_enum64(type)[i].name_off : btf_enum(type)[i].name_off;

		if (!strcmp(btf__name_by_offset(btf, name_offset), name))
			return wide ? (long)btf_enum64_value(btf_enum64(type) + i) :
				      (__u32)btf_enum(type)[i].val;
	}
	return -ENOENT;
}

long kernel_types_enum(const struct kernel_types *types, const char *type, const char *enumerator)
{
	const struct btf *btf = types->btf;

	for (__u32 id = 1, count = btf__type_cnt(btf); id < count; id++) {
		const struct btf_type *candidate = btf__type_by_id(btf, id);
		long value;

		if (!btf_is_any_enum(candidate) ||
		    strcmp(kernel_types_name(types, candidate), type) != 0)
			continue;
		value = find_enumerator(btf, candidate, enumerator);
		if (value >= 0)
			return value;
	}
	return -ENOENT;
}

struct lock_search {
	const struct kernel_types *types;
	const char *names; /* the lock's possible C types, each between spaces */
	char *path;
	size_t size;
};

static bool is_lock(const struct lock_search *search, __u32 id)
{
	for (;;) {
		const struct btf_type *type = btf__type_by_id(search->types->btf, id);
		char word[64];

		snprintf(word, sizeof(word), " %.60s ", kernel_types_name(search->types, type));
		if (strstr(search->names, word))
			return true;
		if (!btf_is_mod(type) && !btf_is_typedef(type))
			return false;
		id = type->type;
	}
}

static bool descend(const struct lock_search *search, __u32 id, uint64_t offset, int depth)
{
	const struct btf *btf = search->types->btf;
	const struct btf_type *type = resolve(btf, id);
	size_t length = strlen(search->path);

	if (!offset && is_lock(search, id))
		return true;
	if (depth == DEPTH_MAX)
		return false;
	if (btf_is_array(type)) {
		const struct btf_array *array = btf_array(type);
		int64_t step = btf__resolve_size(btf, array->type);

		if (step > 0 && offset / (uint64_t)step < array->nelems) {
			snprintf(search->path + length, search->size - length, "[%" PRIu64 "]",
				 offset / (uint64_t)step);
			if (descend(search, array->type, offset % (uint64_t)step, depth + 1))
				return true;
		}
	}
	for (__u32 i = 0; btf_is_composite(type) && offset < type->size && i < btf_vlen(type);
	     i++) {
		const struct btf_member *member = btf_members(type) + i;
		const char *name = btf__name_by_offset(btf, member->name_off);
		uint64_t start = btf_member_bit_offset(type, i) / 8;

		if (start > offset ||
		    (int64_t)(offset - start) >= btf__resolve_size(btf, member->type))
			continue;
		snprintf(search->path + length, search->size - length, "%s%s", *name ? "." : "",
			 name);
		if (descend(search, member->type, offset - start, depth + 1))
			return true;
	}
	search->path[length] = '\0';
	return false;
}

bool kernel_types_find_lock(const struct kernel_types *types, __u32 type, uint64_t offset,
			    enum wait_type lock, char *path, size_t size)
{
	struct lock_search search = { .types = types,
				      .names = wait_types[lock].declared_as,
				      .size = size };

	search.path = path;
	return type && search.names && descend(&search, type, offset, 0);
}
