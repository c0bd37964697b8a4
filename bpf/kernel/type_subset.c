// SPDX-License-Identifier: MIT
#include "bpf/kernel/type_subset.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "model/base/hash.h"
#include "model/base/idmap.h"

struct subset {
	const struct btf *kernel;
	struct btf *btf;
	uint32_t *copies; /* for each of the kernel's types, the id of its copy or 0 */
	int err;
};

/* The hash of the name by which a relocation can find a type, without any ___suffix, or 0. */
static uint64_t name_hash(const struct btf *btf, uint32_t id)
{
	const struct btf_type *type = btf__type_by_id(btf, id);
	const char *name, *suffix;

	if (!type->name_off ||
	    !(btf_is_composite(type) || btf_is_any_enum(type) || btf_is_typedef(type)))
		return 0;
	name = btf__name_by_offset(btf, type->name_off);
	suffix = strstr(name, "___");
	return hash_text(name, suffix ? (size_t)(suffix - name) : strlen(name));
}

/* Adding a type moves the others, so the result lasts only until then. */
static struct btf_type *copy_of(const struct subset *subset, uint32_t id)
{
	return (struct btf_type *)btf__type_by_id(subset->btf, subset->copies[id]);
}

/* NOLINTNEXTLINE(misc-no-recursion): no type contains itself */
static uint32_t copy_type(struct subset *subset, uint32_t id)
{
	const struct btf_type *type = btf__type_by_id(subset->kernel, id);
	uint32_t part;
	int added;

	if (subset->copies[id])
		return subset->copies[id];
	/* A typedef can name the type of a function, which becomes void. */
	if (!id || btf_is_func_proto(type))
		return 0;
	added = btf__add_type(subset->btf, subset->kernel, type);
	if (added < 0) {
		subset->err = added;
		return 0;
	}
	subset->copies[id] = (uint32_t)added;
	if (btf_is_composite(type)) {
		for (int at = 0; at < btf_vlen(type); at++) {
			part = copy_type(subset, btf_members(type)[at].type);
			btf_members(copy_of(subset, id))[at].type = part;
		}
	} else if (btf_is_array(type)) {
		part = copy_type(subset, btf_array(type)->type);
		btf_array(copy_of(subset, id))->type = part;
		part = copy_type(subset, btf_array(type)->index_type);
		btf_array(copy_of(subset, id))->index_type = part;
	} else if (btf_is_mod(type) || btf_is_typedef(type) || btf_is_ptr(type)) {
		part = btf_is_ptr(type) ? 0 : copy_type(subset, type->type);
		copy_of(subset, id)->type = part;
	}
	return subset->copies[id];
}

static int copy_named_types(struct subset *subset, const struct btf *programs)
{
	struct idmap names = { 0 };
	int err = idmap_reserve(&names, btf__type_cnt(programs));

	for (uint32_t id = 1; !err && id < btf__type_cnt(programs); id++)
		if (name_hash(programs, id))
			idmap_intern(&names, name_hash(programs, id), id);
	for (uint32_t id = 1, end = btf__type_cnt(subset->kernel); !err && id < end; id++) {
		uint64_t name = name_hash(subset->kernel, id);

		if (name && idmap_get(&names, name) != IDMAP_NONE)
			copy_type(subset, id);
	}
	idmap_free(&names);
	return err ?: subset->err;
}

int type_subset_write(int fd, const struct btf *kernel, const struct btf *programs)
{
	struct subset subset = { .kernel = kernel,
				 .btf = btf__new_empty(),
				 .copies = calloc(btf__type_cnt(kernel), sizeof(*subset.copies)) };
	int err = subset.btf && subset.copies ? copy_named_types(&subset, programs) : -ENOMEM;
	uint32_t size = 0;
	const void *bytes = err ? NULL : btf__raw_data(subset.btf, &size);

	if (!err && (!bytes || write(fd, bytes, size) != size))
		err = -EIO;
	free(subset.copies);
	btf__free(subset.btf);
	return err;
}
