/* SPDX-License-Identifier: MIT */
/*
 * What the hooks of one source keep on one CPU. Only one such hook runs there at a time, so they
 * need no locks, and a hook of one source may safely interrupt a hook of another.
 */
#ifndef LOCKTOP_BPF_PROGS_SHARED_HOOK_STATE_H
#define LOCKTOP_BPF_PROGS_SHARED_HOOK_STATE_H

#include "bpf/progs/shared/known_stack.h"
#include "bpf/progs/shared/row.h"
#include "bpf/progs/shared/slot.h"
#include "bpf/progs/shared/spin_sample.h"

#define STACK_FRAMES_MAX 112
#define STACK_RING_WORDS 8192
#define STACKS_SEEN 512

/* A stack in use is sent again after this many generations, so the poller may forget old ones. */
#define STACK_RESEND 128

/* The poller keeps an unused stack for this many generations. */
#define STACK_LIFETIME (2 * STACK_RESEND + 2)

/*
 * In the ring, a stack is its id, a header and its frames. A user stack has more in its header than
 * their count, and has its process's instance id in the place of a first frame.
 */
#define STACK_HEADER_WORDS 2
#define STACK_FRAME_COUNT(header) ((uint16_t)(header))
#define STACK_USER (1 << 16)
#define STACK_WHOLE (1 << 17)
#define STACK_AT_LOCK (1 << 18) /* it waits for a user lock, or releases one */
#define STACK_USER_HEADER(pid) ((uint64_t)(pid) << 32 | STACK_USER)
#define STACK_USER_PREFIX 1
#define STACK_PID(header) ((uint32_t)((header) >> 32))

/* This changes whenever the stack is due to be sent again. The id staggers that, to avoid bursts.
 */
static inline uint64_t stack_mark(uint64_t id, uint64_t generation)
{
	return id + (generation + (id >> 32)) / STACK_RESEND;
}

/* Carries new stacks to the poller. */
struct stack_ring {
	uint64_t head;	      /* advanced by the hooks */
	uint64_t tail;	      /* advanced by the poller */
	uint64_t lacked_rule; /* the last user stack was cut short, since it could not be copied */
	uint64_t frames[STACK_FRAMES_MAX]; /* the buffer for bpf_get_stack() */
	uint64_t seen[STACKS_SEEN];	   /* a cache of the stacks that were sent lately */
	uint64_t words[STACK_RING_WORDS];
};

#define LOCK_CACHE_ENTRIES 128

/* What was last found out about a kernel address. */
struct lock_cache_entry {
	struct lock_label label;
	uint64_t cache_pointer; /* the address of the page's pointer to its slab cache */
	uint64_t generation;
	/* For ENCLOSING_PROVEN: the object's instance id, and the index of the proof. */
	uint64_t object_id;
	uint32_t proof;
};

struct hook_state {
	uint64_t sequence;   /* odd while a hook runs */
	uint64_t generation; /* as that hook read it on entry */
	uint64_t lost_waits, lost_stacks;
	uint64_t last_lost; /* the open state of the last sleeping wait that found no slot */
	uint64_t runqueue;  /* the address of the CPU's run queue, or 0 */
	struct budget stack_budget; /* decides which of many short waits are unwound */
	struct row_table tables[2]; /* for even and for odd generations */
	struct lock_cache_entry lock_cache[LOCK_CACHE_ENTRIES];
	struct spin_sample spins;
	struct known_stacks known;
	struct stack_ring stacks;
} CACHE_ALIGNED;

static inline uint32_t hook_state_number(enum wait_source source, uint32_t cpu, uint32_t cpus)
{
	return source * cpus + cpu;
}

#endif
