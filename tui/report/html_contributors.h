/* SPDX-License-Identifier: MIT */
/*
 * Divides the waiting of each visible row of a flat table by a second grouping, in one pass: a
 * lock's waiting by its waiters, say. The caller owns the set, which starts zeroed and is valid as
 * long as the table is.
 */
#ifndef LOCKTOP_TUI_REPORT_HTML_CONTRIBUTORS_H
#define LOCKTOP_TUI_REPORT_HTML_CONTRIBUTORS_H

#include "model/query/table.h"

struct contributor {
	uint32_t row; /* the index in the table's rows */
	uint64_t id;
	const struct wait_key *key; /* of one of its waits */
	struct figures figures;
	uint32_t members; /* how many tasks or locks it stands for */
	bool merged;	  /* some of those have lost their identity, so there may be more */
};

struct contributors {
	const struct table *table;
	enum grouping grouping;
	ARRAY(struct contributor) list; /* sorted by row, then by descending time */
};

int contributors_build(struct contributors *set, const struct table *table, enum grouping grouping);
void contributors_free(struct contributors *set);

/* Points @found at the contributors to @row, and returns how many there are. */
size_t contributors_of(const struct contributors *set, const struct row *row,
		       const struct contributor **found);

/* The row that @contributor would be in a table of its own, for its title. */
struct row contributor_row(const struct contributors *set, const struct contributor *contributor);

#endif
