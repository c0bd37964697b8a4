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
	uint64_t end;  /* the window ends with the last interval that ends by then; 0 for the newest
			*/
	uint64_t span; /* it reaches back about this far, in whole intervals */
	struct filter *filter;		    /* or NULL */
	const struct grouping_value *steps; /* the drill-down: all must match */
	size_t step_count;
	bool only_waiting; /* only keys with an open wait, and also the unproven ones */
};

#endif
