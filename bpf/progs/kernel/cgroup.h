/* SPDX-License-Identifier: MIT */
/*
 * Finds the cgroup that a task is attributed to: its v2 cgroup or, if that is the root, its cgroup
 * in the chosen v1 hierarchy. A task in both roots gets the v2 root's id, so there is one "/".
 */
#ifndef LOCKTOP_BPF_PROGS_KERNEL_CGROUP_H
#define LOCKTOP_BPF_PROGS_KERNEL_CGROUP_H

#include "bpf/progs/kernel/cgroup_event.h"
#include "bpf/progs/kernel/common.h"

struct kernfs_node___cgroup {
	const char *name;
	unsigned int hash;
	uint64_t id;
} RELOCATED;

struct cgroup_subsys_state___cgroup {
	struct cgroup___cgroup *cgroup;
	struct cgroup_subsys_state___cgroup *parent;
} RELOCATED;

struct cgroup___cgroup {
	struct cgroup_subsys_state___cgroup self;
	int level;
	struct kernfs_node___cgroup *kn;
} RELOCATED;

struct css_set___cgroup {
	struct cgroup_subsys_state___cgroup *subsys[1];
	struct cgroup___cgroup *dfl_cgrp;
} RELOCATED;

struct task_struct___cgroup {
	struct css_set___cgroup *cgroups;
} RELOCATED;

/* The most that bpf_loop() allows. */
#define LOOPS_MAX (1 << 23)

/* The index in css_set.subsys of a controller of the v1 hierarchy, or -1 without one. */
extern const volatile int cgroup_v1_subsys;

/* The ids of the cgroups at the mount points, which in a namespace are not the roots. */
extern const volatile uint64_t cgroup_v1_top, cgroup_v2_top;

/* Counts renames, which invalidate anything that was derived from a path. */
extern uint64_t cgroup_renames;

/* Sets @tag to CGROUP_V1_TAG for a v1 cgroup other than the root, and otherwise to 0. */
static __always_inline struct cgroup___cgroup *cgroup_of(void *task, uint64_t *tag)
{
	struct css_set___cgroup *set = ((struct task_struct___cgroup *)task)->cgroups;
	struct cgroup___cgroup *v2 = set->dfl_cgrp, *v1;
	int subsys = cgroup_v1_subsys;

	*tag = 0;
	if (subsys < 0 || v2->level)
		return v2;
	v1 = set->subsys[subsys]->cgroup;
	if (v1->level)
		*tag = CGROUP_V1_TAG;
	return v1; /* all roots have the same id */
}

/* @task must be a BTF-typed pointer. */
static __always_inline uint64_t cgroup_id_of(void *task)
{
	uint64_t tag, id = cgroup_of(task, &tag)->kn->id;

	return id | tag;
}

/* The same for a plain address, or 0 if it cannot be read. Call it only if can_read is set. */
static __always_inline uint64_t cgroup_id_read(uint64_t task_address)
{
	struct task_struct___cgroup *task = (void *)task_address;
	struct css_set___cgroup *set = BPF_CORE_READ(task, cgroups);
	uint64_t id = BPF_CORE_READ(set, dfl_cgrp, kn, id);
	struct cgroup_subsys_state___cgroup *state;
	int subsys = cgroup_v1_subsys;

	if (subsys < 0 || id != CGROUP_ROOT_ID)
		return id;
	bpf_probe_read_kernel(&state, sizeof(void *), &set->subsys[subsys]);
	id = BPF_CORE_READ(state, cgroup, kn, id);
	return id > CGROUP_ROOT_ID ? id | CGROUP_V1_TAG : id;
}

#endif
