/* SPDX-License-Identifier: MIT */
/*
 * Keeps the paths of all cgroups: from one walk by the helper process, and then from the kernel's
 * events.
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
	ARRAY(uint64_t) changed; /* of those in use, since the last sample */
	bool walking, stale;
	uint64_t next_walk, events_lost;
	uint64_t arrivals;   /* how often a cgroup was made or renamed */
	char confusion[512]; /* a sentence on a cgroup that is traced by mistake, or "" */
	int err;
};

/* Starts the helper process, so no thread may be running. */
int cgroup_names_open(struct cgroup_names *names, const struct filter *filter, struct error *error);

/* Waits a short while for the layout. Returns -EINVAL if a cgroup of @filter does not exist. */
int cgroup_names_await_layout(struct cgroup_names *names, const struct filter *filter,
			      struct error *error);

void cgroup_names_configure(struct cgroup_names *names);
int cgroup_names_start(struct cgroup_names *names, struct machine *machine, struct error *error);
void cgroup_names_free(struct cgroup_names *names);

/* Takes in what there is. While a walk goes on, it waits for that until @deadline, which may be 0.
 */
int cgroup_names_read(struct cgroup_names *names, uint64_t deadline);

/* The cgroup, whose changes are told from now on, or NULL without memory. Its path may come later.
 */
const struct name *cgroup_names_use(struct cgroup_names *names, uint64_t id);

/* Sets the cgroups that have changed in @into. Call it once for each sample. */
int cgroup_names_tell(struct cgroup_names *names, struct name_table *into);

#endif
