/* SPDX-License-Identifier: MIT */
/*
 * Remembers which tasks recently released each contended lock, and from which stack. That gives a
 * stack to holders that are too brief to be seen holding the lock, and a likely holder to locks
 * that record no owner. After the start it runs on the poller's thread.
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
	uint64_t generation, time; /* of its last release */
	bool regular;		   /* it also had one shortly before that */
};

struct releases {
	struct stack_names *stacks;
	struct release_ring *rings; /* NULL unless releases are traced */
	uint64_t generation;
	uint64_t guesses; /* seeds the choice among several releasers of a lock */
	struct releaser sets[RELEASE_SETS][RELEASE_WAYS]; /* a set-associative cache, by address */
};

void releases_configure(struct tracer *tracer, bool wanted);
void releases_start(struct releases *releases, struct stack_names *stacks, struct machine *machine);

/* Reads the releases that the hook has recorded. Call it once in each generation. */
void releases_read(struct releases *releases, const struct wait_maps *maps);

/* Fills in the stack of a known holder that has just let go, unless @labels have one. */
void releases_add_stack(struct releases *releases, struct wait_labels *labels);

/* The same for ended @waits. It also guesses the holder of a lock that records no owner. */
void releases_blame(struct releases *releases, struct wait_labels *labels,
		    const struct sample_entry *waits);

#endif
