/* SPDX-License-Identifier: MIT */
/*
 * Adds to each sample what the holders of contended locks were doing. This is the user-space half
 * of bpf/progs/holders/, and runs their clock while there is waiting. The main thread starts it,
 * and the poller's thread uses it afterwards.
 */
#ifndef LOCKTOP_BPF_WAITS_HOLDER_SAMPLER_H
#define LOCKTOP_BPF_WAITS_HOLDER_SAMPLER_H

#include "bpf/names/causes.h"
#include "bpf/waits/holder_clock.h"
#include "bpf/waits/tracker.h"

struct holder_sampler {
	struct tracker *tracker;
	struct tick_ring *ring;		 /* NULL if holders are not sampled */
	ARRAY(struct holder_tick) ticks; /* those of the current drain */
	holder_samples batch;
	struct cause_names causes;

	struct holder_clock clock;
	uint64_t waiting; /* the builder's sum for the sampled types, at the last drain */
};

/* Call it after the sources' configure. */
void holder_sampler_configure(struct tracer *tracer);

/* Starts the clock. If that fails, @machine says why, and the other calls do nothing. */
void holder_sampler_start(struct holder_sampler *sampler, struct tracker *tracker,
			  struct machine *machine);

/* Takes the ticks up to @now from the ring, and adds what they found to the sample. */
int holder_sampler_read(struct holder_sampler *sampler, uint64_t now);

/* Ends a drain: starts, moves or stops the clock, as the waiting and the ticks suggest. */
void holder_sampler_finish(struct holder_sampler *sampler, uint64_t now);

void holder_sampler_free(struct holder_sampler *sampler);

#endif
