// SPDX-License-Identifier: MIT
#include "bpf/core/cgroup_scope.h"

#include <errno.h>
#include <limits.h>
#include <sys/param.h>

#include <bpf/bpf.h>

#include "bpf/progs/kernel/cgroup_event.h"
#include "model/base/hash.h"

/* x86 had a signed char before Linux 6.2, which changes the hash of non-ASCII names. */
enum name_hash {
	HASH_TEXT,
	HASH_KERNFS,
	HASH_KERNFS_SIGNED
};

/* The value of kernfs_node.hash for a name. */
static uint64_t kernfs_hash(const char *name, size_t length, bool is_signed)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < length; i++) {
		uint64_t byte = is_signed ? (uint64_t)(int8_t)name[i] : (uint8_t)name[i];

		hash = 11 * (hash + byte * 16 + byte / 16);
	}
	hash = hash * UINT64_C(0x61c8864680b583eb) >> 32 & INT_MAX;
	return hash < 2 ? hash + 2 : MIN(hash, INT_MAX - 1);
}

static uint64_t key_of(const char *path, uint64_t tag, enum name_hash method)
{
	uint64_t key = HASH_SEED;

	for (const char *end = strchr(path, '\0'), *slash; end > path + 1; end = slash) {
		size_t length;

		slash = memrchr(path, '/', (size_t)(end - path));
		length = (size_t)(end - slash) - 1;
		key = hash_add(
			key, method == HASH_TEXT ?
				     hash_text(slash + 1, length) :
				     kernfs_hash(slash + 1, length, method == HASH_KERNFS_SIGNED));
	}
	return hash_add(key, tag);
}

static uint32_t depth_of(const char *path)
{
	uint32_t depth = 0;

	for (; *path; path++)
		depth += *path == '/';
	return depth;
}

int cgroup_scope_add(cgroup_scope *scope, const char *path, uint64_t tag, bool exists)
{
	char *copy = array_reserve(scope, 1) ? NULL : strdup(path);

	if (!copy)
		return -ENOMEM;
	scope->items[scope->count++] = (struct scope_path){ copy, tag, exists };
	return 0;
}

void cgroup_scope_configure(const cgroup_scope *scope, struct tracer *tracer)
{
	struct programs *programs = tracer->programs;

	if (!scope->count)
		return;
	programs->rodata->cgroup_scoped = true;
	array_for_each(wanted, scope)
		programs->rodata->cgroup_scope_depth =
			MAX(programs->rodata->cgroup_scope_depth, depth_of(wanted->path));
	bpf_map__set_max_entries(programs->maps.cgroup_scope, 2 * (uint32_t)scope->count);
	bpf_map__set_max_entries(programs->maps.cgroup_answers, CGROUP_ANSWERS);
}

static int add_key(const struct tracer *tracer, const struct scope_path *wanted,
		   enum name_hash method)
{
	const uint64_t key = key_of(wanted->path, wanted->tag, method);
	const uint8_t present = 1;

	return bpf_map_update_elem(bpf_map__fd(tracer->programs->maps.cgroup_scope), &key, &present,
				   BPF_ANY);
}

int cgroup_scope_start(const cgroup_scope *scope, const struct tracer *tracer)
{
	int err = 0;

	array_for_each(wanted, scope) {
		err = err ?: add_key(tracer, wanted, tracer->can_read ? HASH_TEXT : HASH_KERNFS);
		if (!err && !tracer->can_read)
			err = add_key(tracer, wanted, HASH_KERNFS_SIGNED);
	}
	return err;
}

const char *cgroup_scope_collision(const cgroup_scope *scope, const char *path, uint64_t tag)
{
	const uint64_t key = key_of(path, tag, HASH_KERNFS);
	const char *collision = NULL;

	array_for_each(wanted, scope) {
		if (key_of(wanted->path, wanted->tag, HASH_KERNFS) != key)
			continue;
		if (!strcmp(wanted->path, path))
			return NULL;
		collision = wanted->path;
	}
	return collision;
}

void cgroup_scope_free(cgroup_scope *scope)
{
	array_for_each(wanted, scope)
		free(wanted->path);
	array_free(scope);
}
