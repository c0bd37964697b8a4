/* SPDX-License-Identifier: MIT */
/*
 * Finds the waits that a query rejects only because they have lost the detail that it asks for.
 * Only selection.c calls this.
 */
#ifndef LOCKTOP_MODEL_QUERY_UNDECIDED_H
#define LOCKTOP_MODEL_QUERY_UNDECIDED_H

#include "model/query/query.h"

/* True if @query, which has rejected @key, might have accepted it with its full detail. */
bool undecided_might_match(const struct store *store, const struct query *query,
			   const struct wait_key *key);

#endif
