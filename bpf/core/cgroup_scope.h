/* SPDX-License-Identifier: MIT */
/*
 * Gives the kernel programs the paths of the cgroups to trace.
 *
 * They know a path by its key: a hash of the hashes of its names, from the last to the first, and
 * of its hierarchy's tag. Under lockdown they cannot read a name, and use kernfs's own hash of it.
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

/* The path of the scope that another cgroup's @path passes for under lockdown, or NULL. */
const char *cgroup_scope_confused_with(const cgroup_scope *scope, const char *path, uint64_t tag);

void cgroup_scope_free(cgroup_scope *scope);

#endif
