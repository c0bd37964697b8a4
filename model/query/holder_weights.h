/* SPDX-License-Identifier: MIT */
/*
 * Holder samples estimate all the waiting for a lock, while a selection has the exact time of some
 * of it. This spreads that exact time over the samples. It is used on the main thread.
 */
#ifndef LOCKTOP_MODEL_QUERY_HOLDER_WEIGHTS_H
#define LOCKTOP_MODEL_QUERY_HOLDER_WEIGHTS_H

#include "model/query/selection.h"

/* Some of the waiting for one lock. */
struct portion {
	uint64_t lock, time;
	uint64_t holder; /* who has all the blame for it, or ID_NONE */
	uint32_t group;	 /* the caller's */
};

struct weighted_sample {
	const struct holder_sample *sample;
	double time; /* its part of the portion */
};

struct holder_weights {
	holder_samples samples; /* of the window, by lock and then by holder */
	ARRAY(struct weighted_sample) weighted;
	bool has_all; /* the weighted samples are all those of the portion's lock */
};

/* Fills zeroed @weights with the samples of the selection's window. */
int holder_weights_open(struct holder_weights *weights, const struct selection *selection);

/* Replaces the weighted samples with those of @portion. There are none if no tick saw it. */
int holder_weights_spread(struct holder_weights *weights, const struct portion *portion);

void holder_weights_free(struct holder_weights *weights);

#endif
