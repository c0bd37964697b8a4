/* SPDX-License-Identifier: MIT */
/*
 * Who waits for whom at the end of an interval: holders that are themselves waiting, and deadlocks.
 *
 * A graph points into its interval and is used on the main thread. A zeroed graph is empty, and may
 * be built repeatedly.
 */
#ifndef LOCKTOP_MODEL_INSIGHTS_WAIT_GRAPH_H
#define LOCKTOP_MODEL_INSIGHTS_WAIT_GRAPH_H

#include "model/query/selection.h"

#define CHAIN_MAX 64

/* Open waits are not read in one instant, so younger ones can seem to form a cycle. */
#define DEADLOCK_AGE_MIN (100 * MILLISECOND)

enum chain_end {
	CHAIN_RUNS,	/* the last wait's holder is in no traced wait */
	CHAIN_UNKNOWN,	/* the last wait has no known holder, as for readers or a blocked task */
	CHAIN_TOO_LONG, /* the chain has more than CHAIN_MAX waits */
	CHAIN_CYCLE,	/* a cycle, but with a guessed holder, or a young or polled wait */
	CHAIN_DEADLOCK,
};

/* The holder of each wait is the task of the next. */
struct chain {
	const struct open_wait *waits[CHAIN_MAX];
	size_t count;
	enum chain_end end;
	/* In a cycle, the index of the wait that the last wait's holder is in. */
	size_t cycle_start;
};

struct wait_graph {
	class_set classes; /* set by the caller: those that chains lead through, or 0 for all */
	ARRAY(struct chain) deadlocks; /* each cycle once, without the waits that lead into it */

	const struct interval *interval;
	struct idmap wait_of_task;
};

int wait_graph_build(struct wait_graph *graph, const struct interval *interval);
void wait_graph_free(struct wait_graph *graph);

/* The chain that starts with @wait, which is one of the interval's. */
void wait_graph_follow(const struct wait_graph *graph, const struct open_wait *wait,
		       struct chain *chain);

/* The longest chain of several waits that starts with a selected one and is no deadlock, if any. */
bool wait_graph_longest_chain(const struct wait_graph *graph, const struct selection *selection,
			      struct chain *longest);

#endif
