/* SPDX-License-Identifier: MIT */
/*
 * Parts of sentences that the verdict and several rules share.
 */
#ifndef LOCKTOP_MODEL_INSIGHTS_PHRASES_H
#define LOCKTOP_MODEL_INSIGHTS_PHRASES_H

#include "model/insights/evidence.h"
#include "model/insights/statement.h"

/*
 * Says what @key waits for, as in "the flock on /run/x" or "a page of /db". The names of the facts
 * begin with @prefix, since a statement may speak of several waits.
 */
void phrase_awaited(struct statement *statement, const struct store *store,
		    const struct wait_key *key, const char *prefix);

/* Says " on sda" or ": /a is limited to 2.0 CPUs", to follow a holder's state. @cause may be NULL.
 */
void phrase_cause(struct statement *statement, const struct name *cause);

/*
 * Says "On average 7.0 tasks are blocked, mostly on pages of /db." Returns the drill-down to those
 * waits.
 */
struct grouping_value phrase_blocking(struct statement *statement, struct evidence *evidence);

/* True if @key waits for a whole file system to thaw or resume. */
bool phrase_is_of_file_system(const struct store *store, const struct wait_key *key);

#endif
