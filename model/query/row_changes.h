/* SPDX-License-Identifier: MIT */
/*
 * Matches the rows of a table with the baseline's waits, by their lasting ids. Only table.c calls
 * this, on arrays that the table owns.
 */
#ifndef LOCKTOP_MODEL_QUERY_ROW_CHANGES_H
#define LOCKTOP_MODEL_QUERY_ROW_CHANGES_H

#include "model/query/comparison.h"
#include "model/query/row.h"

/* Copies of the baseline's names, without the numbers that meant something only then. */
typedef ARRAY(struct name) vanished_names;

struct changed_rows {
	enum grouping grouping, split;
	row_array *rows;
	struct idmap *index; /* from row_identity() to an index in rows */
	const row_indexes *row_of_item;
	vanished_names *names;
};

/* Gives each row its change, and adds one row for each lasting id that has vanished. */
int row_changes_fill(const struct changed_rows *table, const struct comparison *comparison);

#endif
