/* SPDX-License-Identifier: MIT */
/*
 * What the holders of contended locks were found doing, at the ticks of a clock. Unlike tallies,
 * these are estimates. They are plain values in a sample or an interval.
 */
#ifndef LOCKTOP_MODEL_DATA_HOLDER_SAMPLE_H
#define LOCKTOP_MODEL_DATA_HOLDER_SAMPLE_H

#include "model/base/array.h"
#include "model/data/holder_state.h"
#include "model/data/wait.h"

/* The most holder samples in an interval. Those with the least time lose detail first. */
#define HOLDER_SAMPLES_MAX 4096

/* The ticks that found one lock with the same holder, state, cause and stack. */
struct holder_sample {
	uint64_t lock;
	uint64_t holder; /* a task, ID_READERS, or ID_NONE if the lock was between holders */
	uint64_t stack;	 /* of a running holder, or ID_NONE */
	uint64_t cause;	 /* a NAME_CAUSE, or ID_NONE */
	uint64_t time;	 /* the waiting that they stand for: a tick's length for each waiter */
	uint64_t ticks;
	enum holder_state state;
};

typedef ARRAY(struct holder_sample) holder_samples;

/* Adds up equal samples, so @from may have repeats. */
int holder_samples_merge(holder_samples *into, const holder_samples *from);

#endif
