/* SPDX-License-Identifier: MIT */
/*
 * Remembers who lately let go of each contended lock, and where. That gives a stack to holders
 * that are too quick to be caught in the act, and a likely holder to locks that record none.
 */
#ifndef LOCKTOP_BPF_SAMPLE_RELEASES_H
#define LOCKTOP_BPF_SAMPLE_RELEASES_H

#include "bpf/names/stacks.h"
#include "bpf/progs/locks/release.h"

#define RELEASE_SETS 256
#define RELEASE_WAYS 8

struct releaser {
	uint64_t address, holder, cgroup, stack;
	struct task_label label;
	uint64_t round;
};

struct releases {
	struct stack_names *stacks;
	struct release_ring *rings; /* NULL unless releases are traced */
	uint64_t round, turn;
	struct releaser sets[RELEASE_SETS][RELEASE_WAYS];
};

void releases_configure(struct tracer *tracer, bool wanted);
void releases_start(struct releases *releases, struct stack_names *stacks, struct machine *machine);

/* Takes in what has been noted. Call it once in each generation. */
void releases_read(struct releases *releases);

/* Adds what is known of the holder to the labels of waits that have ended. */
void releases_blame(struct releases *releases, struct wait_labels *labels);

#endif
