/* SPDX-License-Identifier: MIT */
/*
 * Gives the rows of a cgroup table their CPU usage. Private to model/query/table.c.
 */
#ifndef LOCKTOP_MODEL_QUERY_CGROUP_CPU_H
#define LOCKTOP_MODEL_QUERY_CGROUP_CPU_H

#include "model/query/table.h"

/*
 * Adds up the window's usage once the rows are grouped. In a split table, a cgroup that has
 * counters on each CPU gets a row for every place.
 */
int accounts_gather(struct table *table, enum grouping split);

/* Points the rows at their accounts, once they have names and a tree has its inner rows. */
void accounts_assign(struct table *table);

#endif
