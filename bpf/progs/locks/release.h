/* SPDX-License-Identifier: MIT */
/*
 * Where the release hook notes holders as they let go of a contended lock. Both sides include this.
 */
#ifndef LOCKTOP_BPF_PROGS_LOCKS_RELEASE_H
#define LOCKTOP_BPF_PROGS_LOCKS_RELEASE_H

#include "bpf/progs/shared/hook_state.h"

/* The budget: a CPU notes this many between two drains, and one holder and lock once in the gap. */
#define RELEASES_MAX 32
#define RELEASE_GAP_NS 40000000
#define RELEASE_GATES 256

struct release {
	uint64_t address, holder, cgroup;
	struct task_label label;
	uint64_t frame_count;
	uint64_t frames[STACK_FRAMES_MAX];
};

struct release_ring {
	uint64_t head;
	uint64_t tail;		       /* the poller's */
	uint64_t gates[RELEASE_GATES]; /* when each opens again */
	struct release releases[RELEASES_MAX];
} CACHE_ALIGNED;

#endif
