/* SPDX-License-Identifier: MIT */
/*
 * Keeps the paths of all cgroups, from one walk by the path helper process and then from the
 * kernel's tracepoints. After the start it runs on the poller's thread. It owns the names that it
 * returns, which last until the next call.
 */
#ifndef LOCKTOP_BPF_NAMES_CGROUPS_H
#define LOCKTOP_BPF_NAMES_CGROUPS_H

#include "bpf/core/cgroup_scope.h"
#include "model/cgroup/path_helper.h"
#include "model/query/filter.h"

struct cgroup_names {
	struct tracer *tracer;
	struct helper_process helper;
	struct cgroup_mounts mounts;
	cgroup_scope scope;
	struct ring_buffer *events;

	struct name_table known;
	ARRAY(uint64_t) changed; /* ids of cgroups in use that changed since the last sample */
	bool walking, stale;	 /* a walk is under way; another is needed */
	uint64_t next_walk, events_lost;
	uint64_t new_paths;	  /* how often a cgroup was made or renamed */
	char collision_note[512]; /* names a cgroup that is traced by mistake, or is "" */
	int err;
};

/* Starts the helper process, so no thread may be running. */
int cgroup_names_open(struct cgroup_names *names, const struct filter *filter, struct error *error);

/* Waits briefly for the mounts and the scope. Returns -EINVAL if @filter names a missing cgroup. */
int cgroup_names_await_mounts(struct cgroup_names *names, const struct filter *filter,
			      struct error *error);

void cgroup_names_configure(struct cgroup_names *names);
int cgroup_names_start(struct cgroup_names *names, struct machine *machine, struct error *error);
void cgroup_names_free(struct cgroup_names *names);

/* Reads pending events and paths. During a walk it waits until @deadline, which may be 0. */
int cgroup_names_read(struct cgroup_names *names, uint64_t deadline);

/*
 * Returns the cgroup's name, or NULL without memory, and marks it as in use. The path may be
 * missing at first, and then follows as a change.
 */
const struct name *cgroup_names_use(struct cgroup_names *names, uint64_t id);

/* Adds the changed names of cgroups in use to @into. Call it once for each sample. */
int cgroup_names_add_changed(struct cgroup_names *names, struct name_table *into);

#endif
