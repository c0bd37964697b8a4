/* SPDX-License-Identifier: MIT */
/*
 * Passes the paths of the cgroups to trace (-G) to the BPF programs. The scope owns its copies of
 * the paths, and does not change once tracing has started.
 *
 * The programs look up a path by its key: a hash over the hashes of its components, from last to
 * first, and its hierarchy's tag. Under lockdown they cannot read names, and use kernfs_node.hash.
 */
#ifndef LOCKTOP_BPF_CORE_CGROUP_SCOPE_H
#define LOCKTOP_BPF_CORE_CGROUP_SCOPE_H

#include "bpf/kernel/tracer.h"

struct scope_path {
	char *path;   /* below the mount point */
	uint64_t tag; /* ID_CGROUP_V1 or 0 */
	bool exists;  /* at the start */
};

typedef ARRAY(struct scope_path) cgroup_scope;

int cgroup_scope_add(cgroup_scope *scope, const char *path, uint64_t tag, bool exists);
void cgroup_scope_configure(const cgroup_scope *scope, struct tracer *tracer);
int cgroup_scope_start(const cgroup_scope *scope, const struct tracer *tracer);

/* Returns the path in scope whose key collides with that of @path under lockdown, or NULL. */
const char *cgroup_scope_collision(const cgroup_scope *scope, const char *path, uint64_t tag);

void cgroup_scope_free(cgroup_scope *scope);

#endif
