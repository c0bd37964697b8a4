// SPDX-License-Identifier: MIT
/*
 * Sends the poller an event for each cgroup that is created, removed or renamed, however short its
 * life.
 */
#include "bpf/progs/kernel/cgroup.h"

struct cgroup_root___cgroups {
	int hierarchy_id;
} RELOCATED;

struct cgroup___cgroups {
	struct cgroup_root___cgroups *root;
} RELOCATED;

const volatile int cgroup_v1_subsys = -1;
const volatile int cgroup_v1_hierarchy = -1;
const volatile uint64_t cgroup_v1_top, cgroup_v2_top;

uint64_t cgroup_events_lost, cgroup_renames;

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 512 * 1024);
} cgroup_events SEC(".maps");

/* One buffer is enough, since the kernel fires these tracepoints under trace_cgroup_path_lock. */
static union {
	struct cgroup_event event;
	char padding[sizeof(struct cgroup_event) + CGROUP_PATH_MAX]; /* for the verifier */
} buffer;

struct top_search {
	struct cgroup_subsys_state___cgroup *at;
	uint64_t top;
};

static long climb_to_top(uint32_t index __attribute__((unused)), struct top_search *search)
{
	struct cgroup___cgroup *cgroup = search->at->cgroup;

	if (cgroup->kn->id == search->top || !cgroup->level)
		return 1;
	search->at = search->at->parent;
	return 0;
}

static __always_inline int depth_below(struct cgroup___cgroup *cgroup, uint64_t top)
{
	struct top_search search = { &cgroup->self, top };
	struct cgroup___cgroup *reached;

	bpf_loop(LOOPS_MAX, climb_to_top, &search, 0);
	reached = search.at->cgroup;
	return reached->kn->id == top ? cgroup->level - reached->level : -1;
}

static __always_inline int send_event(void **arguments, enum cgroup_change change)
{
	struct cgroup___cgroup *cgroup = arguments[0];
	int hierarchy = ((struct cgroup___cgroups *)cgroup)->root->hierarchy_id;
	uint64_t length = 0;

	if (hierarchy && hierarchy != cgroup_v1_hierarchy)
		return 0;
	buffer.event.id = cgroup->kn->id | (hierarchy ? CGROUP_V1_TAG : 0);
	buffer.event.change = change;
	buffer.event.level = cgroup->level;
	buffer.event.depth = depth_below(cgroup, hierarchy ? cgroup_v1_top : cgroup_v2_top);
	if (can_read)
		length = (uint64_t)bpf_probe_read_kernel_str(
			buffer.event.path, sizeof(buffer.event.path), arguments[1]);
	if (length > sizeof(buffer.event.path))
		length = 0;
	if (bpf_ringbuf_output(&cgroup_events, &buffer,
			       __builtin_offsetof(struct cgroup_event, path) +
				       within(length, UINT64_C(2) * CGROUP_PATH_MAX),
			       BPF_RB_NO_WAKEUP))
		cgroup_events_lost++;
	return 0;
}

SEC("?tp_btf/cgroup_mkdir")
int on_cgroup_mkdir(void **arguments)
{
	return send_event(arguments, CGROUP_CREATED);
}

SEC("?tp_btf/cgroup_rmdir")
int on_cgroup_rmdir(void **arguments)
{
	return send_event(arguments, CGROUP_REMOVED);
}

SEC("?tp_btf/cgroup_rename")
int on_cgroup_rename(void **arguments)
{
	cgroup_renames++;
	return send_event(arguments, CGROUP_RENAMED);
}
