/* SPDX-License-Identifier: MIT */
/*
 * A filter's process and thread ids mean nothing after a restart. This finds the tasks of the same
 * names in a baseline. Only comparison.c calls it.
 */
#ifndef LOCKTOP_MODEL_QUERY_NAMESAKES_H
#define LOCKTOP_MODEL_QUERY_NAMESAKES_H

#include "model/query/filter.h"

/* The two filters own their pids and tids, and borrow all else from the original. */
struct namesakes {
	struct filter before;
	struct filter alike; /* for the present tasks that the baseline cannot tell apart */
	bool missing;	     /* the baseline has none of the tasks */
};

/* @namesakes must be zeroed, and be freed even after a failure. Returns 0 or -ENOMEM. */
int namesakes_find(struct namesakes *namesakes, const struct filter *filter,
		   const struct store *now, const struct store *earlier);
void namesakes_free(struct namesakes *namesakes);

#endif
