/* SPDX-License-Identifier: MIT */
/*
 * A query says which waits to select: a window of time, a filter and the steps of a drill-down. It
 * borrows what it points to.
 */
#ifndef LOCKTOP_MODEL_QUERY_QUERY_H
#define LOCKTOP_MODEL_QUERY_QUERY_H

#include "model/query/filter.h"
#include "model/query/grouping.h"

#define SPAN_LAST_INTERVAL UINT64_C(0)
#define SPAN_SINCE_START UINT64_MAX

struct query {
	/* The window ends with the last interval that ends by this time; 0 means the newest. */
	uint64_t end;
	uint64_t span;	       /* the length of the window, rounded to whole intervals */
	struct filter *filter; /* or NULL */
	const struct grouping_value *steps; /* the drill-down: all must match */
	size_t step_count;
	/* Select only keys with an open wait, including those with WAIT_LOCK_UNKNOWN. */
	bool only_waiting;
};

#endif
