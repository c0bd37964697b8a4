/* SPDX-License-Identifier: MIT */
/*
 * Decides by its path whether a cgroup is in scope, at the first wait that begins there. Nothing
 * has to be prepared when a cgroup is made, so none of its waits comes too early.
 */
#ifndef LOCKTOP_BPF_PROGS_CORE_CGROUP_SCOPE_H
#define LOCKTOP_BPF_PROGS_CORE_CGROUP_SCOPE_H

#include "bpf/progs/kernel/cgroup.h"
#include "model/base/hash.h"

extern const volatile bool cgroup_scoped;

/* The number of components in the longest path that was asked for. */
extern const volatile uint32_t cgroup_scope_depth;

/* The keys of the paths that were asked for; see bpf/core/cgroup_scope.h. */
extern struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1);
	__type(key, uint64_t);
	__type(value, uint8_t);
} cgroup_scope SEC(".maps");

/* A cache. An entry hashes a cgroup's id and the count of renames, and has the answer in bit 0. */
extern MAPPED_ARRAY(uint64_t) cgroup_answers SEC(".maps");

/* The same as hash_text() of the string at @address. Call it only if can_read is set. */
uint64_t cgroup_hash_name(uint64_t address);

/* Each candidate, the cgroup and then its ancestors, is hashed from there up to the mount point. */
struct path_search {
	struct cgroup_subsys_state___cgroup *candidate, *at;
	uint64_t top, tag, key;
	int highest_level; /* that the climb may reach */
	bool found;
};

static __always_inline void try_candidate(struct path_search *search,
					  struct cgroup_subsys_state___cgroup *candidate)
{
	search->candidate = search->at = candidate;
	search->key = HASH_SEED;
	search->highest_level = candidate->cgroup->level - (int)cgroup_scope_depth;
}

static long climb_path(uint32_t index __attribute__((unused)), struct path_search *search)
{
	struct cgroup___cgroup *cgroup = search->at->cgroup;
	struct kernfs_node___cgroup *node = cgroup->kn;

	if (node->id == search->top) {
		uint64_t key = hash_add(search->key, search->tag);

		if (bpf_map_lookup_elem(&cgroup_scope, &key)) {
			search->found = true;
			return 1;
		}
	} else if (cgroup->level && cgroup->level > search->highest_level) {
		/* Lockdown leaves only the short hash by which kernfs sorts a directory. */
		search->key =
			hash_add(search->key,
				 can_read ? cgroup_hash_name((uint64_t)BPF_CORE_READ(node, name)) :
					    node->hash);
		search->at = search->at->parent;
		return 0;
	}
	if (!search->candidate->cgroup->level)
		return 1;
	try_candidate(search, search->candidate->parent);
	return 0;
}

static __always_inline bool path_in_scope(struct cgroup___cgroup *cgroup, uint64_t tag)
{
	struct path_search search = { .top = tag ? cgroup_v1_top : cgroup_v2_top, .tag = tag };

	try_candidate(&search, &cgroup->self);
	bpf_loop(LOOPS_MAX, climb_path, &search, 0);
	return search.found;
}

/* Whether the cgroup that @task counts in is at a path that was asked for, or below one. */
static __always_inline bool cgroup_in_scope(void *task)
{
	uint64_t tag, hash, answer, *cached;
	struct cgroup___cgroup *cgroup;

	if (!cgroup_scoped)
		return true;
	cgroup = cgroup_of(task, &tag);
	hash = hash_add(hash_add(HASH_SEED, cgroup->kn->id | tag), READ_ONCE(cgroup_renames));
	cached = array_at(&cgroup_answers, (uint32_t)(hash >> 32) % CGROUP_ANSWERS);
	if (!cached)
		return false;
	answer = READ_ONCE(*cached);
	if (answer >> 1 != hash >> 1) {
		answer = (hash & ~UINT64_C(1)) | path_in_scope(cgroup, tag);
		WRITE_ONCE(*cached, answer);
	}
	return answer & 1;
}

#endif
