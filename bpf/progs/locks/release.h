/* SPDX-License-Identifier: MIT */
/*
 * The per-CPU ring in which the release hook records holders of contended locks. It is shared with
 * user space.
 */
#ifndef LOCKTOP_BPF_PROGS_LOCKS_RELEASE_H
#define LOCKTOP_BPF_PROGS_LOCKS_RELEASE_H

#include "bpf/progs/shared/hook_state.h"

/* A CPU records up to this many releases between drains, and each holder and lock once per gap. */
#define RELEASES_MAX 32
#define RELEASE_GAP_NS 40000000
#define RELEASE_TIMERS 256

struct release {
	uint64_t address, holder, cgroup;
	uint64_t time;
	struct task_label label;
	uint64_t frame_count;
	uint64_t frames[STACK_FRAMES_MAX];
};

struct release_ring {
	uint64_t head;
	uint64_t tail;			     /* written by the poller */
	uint64_t not_before[RELEASE_TIMERS]; /* indexed by a hash of holder and lock */
	struct release releases[RELEASES_MAX];
} CACHE_ALIGNED;

#endif
