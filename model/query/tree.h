/* SPDX-License-Identifier: MIT */
/*
 * The two steps that turn a flat table into a tree. Only table.c calls them, on arrays that the
 * table owns.
 */
#ifndef LOCKTOP_MODEL_QUERY_TREE_H
#define LOCKTOP_MODEL_QUERY_TREE_H

#include "model/query/row.h"

struct tree {
	row_array *rows;
	struct idmap *index; /* from row_identity() to an index in rows */
	row_indexes *order;
};

/* Adds inner rows of @grouping above the rows in the order, and appends them to the order too. */
int tree_grow(const struct tree *tree, enum grouping grouping);

/* Turns the sorted order into tree order, leaving out the descendants of collapsed rows. */
int tree_arrange(const struct tree *tree, bool (*expanded)(const struct row *row, void *context),
		 void *context);

#endif
