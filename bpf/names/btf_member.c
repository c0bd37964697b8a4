// SPDX-License-Identifier: MIT
#include "bpf/names/btf_member.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define DEPTH_MAX 16

struct search {
	const struct kernel_types *types;
	const char *names; /* the lock's possible C types, each between spaces */
	char *path;
	size_t size;
};

static bool is_lock(const struct search *search, __u32 id)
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

static bool descend(const struct search *search, __u32 id, uint64_t offset, int depth)
{
	const struct btf *btf = search->types->btf;
	const struct btf_type *type = kernel_types_resolve(btf, id);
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

bool btf_member_find_lock(const struct kernel_types *types, __u32 type, uint64_t offset,
			  enum wait_type lock, char *path, size_t size)
{
	struct search search = { .types = types,
				 .names = wait_types[lock].declared_as,
				 .size = size };

	search.path = path;
	return type && search.names && descend(&search, type, offset, 0);
}
