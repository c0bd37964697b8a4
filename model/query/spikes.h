/* SPDX-License-Identifier: MIT */
/*
 * Finds the moments at which far more tasks waited than usual. It reads the store, so it runs on
 * the main thread. There is nothing to free.
 */
#ifndef LOCKTOP_MODEL_QUERY_SPIKES_H
#define LOCKTOP_MODEL_QUERY_SPIKES_H

#include "model/query/selection.h"

/* Few enough to step through, however long the history is. */
#define SPIKES_MAX 20

struct spike {
	uint64_t end;	/* of its busiest interval */
	double waiters; /* the average number of waiting tasks in that interval */
};

struct spikes {
	struct spike items[SPIKES_MAX]; /* the highest, in the order of time */
	size_t count;
	size_t total;	      /* with those that were too low to be kept */
	struct spike busiest; /* even if it is no spike; zeroed if no task waited */
};

/* @selection and @classes are as for timeline_measure(). Returns 0 or -ENOMEM. */
int spikes_find(struct spikes *spikes, const struct store *store, const struct selection *selection,
		class_set classes);

#endif
