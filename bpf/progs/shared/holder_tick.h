/* SPDX-License-Identifier: MIT */
/*
 * What the holder sampler finds at each tick of its clock. It looks at open waits, or at a random
 * few where there are many, and notes for each what keeps the lock from the waiter.
 */
#ifndef LOCKTOP_BPF_PROGS_SHARED_HOLDER_TICK_H
#define LOCKTOP_BPF_PROGS_SHARED_HOLDER_TICK_H

#include "bpf/progs/shared/hook_state.h"
#include "model/data/holder_state.h"

/* One wait at one tick. */
struct holder_observation {
	/* The wait: the ids in its key, and the start and index of its slot. */
	uint64_t lock, waiter, first_holder;
	uint64_t start;
	uint32_t slot_index;
	uint16_t scale; /* the number of waits that it stands for */
	uint8_t type;	/* enum wait_type */

	uint8_t state;	 /* enum holder_state */
	bool uncertain;	 /* the holder is a guess */
	bool on_clock;	 /* the tick interrupted the holder, so the tick's stack is the holder's */
	uint64_t holder; /* a task, ID_READERS, or ID_NONE during a hand-off */

	/* These are set only if the holder is a task. */
	uint64_t task; /* its address, which is valid only during the tick */
	uint64_t holder_cgroup;
	uint64_t cause; /* what cause_find() gave */
	struct task_label label;
	uint32_t cpu; /* on which it is running, if it is */
};

/* A tick looks at whole buckets, and begins no more once it has seen this many waits. */
#define TICK_WAITS 8
#define TICK_OBSERVATIONS_MAX 32

_Static_assert(TICK_WAITS + BUCKET_SLOTS <= TICK_OBSERVATIONS_MAX, "a tick has too little room");

struct holder_tick {
	uint64_t time;	 /* by the hooks' clock */
	uint64_t weight; /* the nanoseconds of waiting that each observation stands for */
	uint32_t count;
	int32_t frame_count; /* of an interrupted holder: 0 in user space, or -1 after a failure */
	struct holder_observation observations[TICK_OBSERVATIONS_MAX];
	uint64_t frames[STACK_FRAMES_MAX];
};

#define RING_TICKS 64

/* Carries the ticks that found a wait to the poller. */
struct tick_ring {
	uint64_t head;	    /* advanced by the sampler */
	uint64_t tail;	    /* advanced by the poller */
	uint64_t last_tick; /* the time of the last one, whatever it found */
	struct holder_tick ticks[RING_TICKS];
};

#endif
