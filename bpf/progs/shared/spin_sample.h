/* SPDX-License-Identifier: MIT */
/*
 * What a CPU keeps in order to time only a sample of its spins; see
 * bpf/progs/locks/spin_sample.bpf.c.
 */
#ifndef LOCKTOP_BPF_PROGS_SHARED_SPIN_SAMPLE_H
#define LOCKTOP_BPF_PROGS_SHARED_SPIN_SAMPLE_H

#include "bpf/progs/shared/budget.h"
#include "bpf/progs/shared/labels.h"

#define SPUN_LOCKS 64
#define SPIN_CONTEXTS 3

struct untimed_spin {
	uint64_t state; /* the one that its slot would have, or 0 once it has ended */
	uint64_t start, jiffies;
	uint64_t is_wanted;
};

/* A task that spins for a mutex can change CPUs, so these are global and found by thread id. */
struct mutex_spinner {
	struct untimed_spin spin;
} CACHE_ALIGNED;

/* Locks whose addresses hash alike share an entry. */
struct spun_lock {
	uint32_t generation;
	uint32_t spins; /* in that generation */
};

struct spin_sample {
	struct budget budget;
	uint64_t untimed; /* the spins in scope that were not drawn, since the start */
	struct untimed_spin on_spinlock[SPIN_CONTEXTS]; /* by enum context */
	struct spun_lock locks[SPUN_LOCKS];
};

#endif
