/* SPDX-License-Identifier: MIT */
/*
 * The two steps that turn a flat table into a tree. Private to model/query/table.c.
 */
#ifndef LOCKTOP_MODEL_QUERY_TREE_H
#define LOCKTOP_MODEL_QUERY_TREE_H

#include "model/query/table.h"

/* Adds inner rows above the listed rows, with the totals of their subtrees, and lists them too. */
int tree_grow(struct table *table, const struct table_spec *spec);

/* Puts the sorted list in tree order, without the rows that are collapsed away. */
int tree_arrange(struct table *table, const struct table_spec *spec);

#endif
