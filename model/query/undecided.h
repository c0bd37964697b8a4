/* SPDX-License-Identifier: MIT */
/*
 * Finds the waits that a query leaves out only because they have lost the detail that it asks for.
 */
#ifndef LOCKTOP_MODEL_QUERY_UNDECIDED_H
#define LOCKTOP_MODEL_QUERY_UNDECIDED_H

#include "model/query/query.h"

/* Whether @query, which has turned @key down, might have accepted some of its waits in full detail.
 */
bool undecided_might_match(const struct store *store, const struct query *query,
			   const struct wait_key *key);

#endif
