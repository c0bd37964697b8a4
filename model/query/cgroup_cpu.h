/* SPDX-License-Identifier: MIT */
/*
 * Gives the rows of a cgroup table their CPU usage. The caller owns the result.
 */
#ifndef LOCKTOP_MODEL_QUERY_CGROUP_CPU_H
#define LOCKTOP_MODEL_QUERY_CGROUP_CPU_H

#include "model/query/row.h"

struct cgroup_cpu {
	ARRAY(struct row_cpu) cgroups;
	struct idmap index; /* by row_identity(), of both the cgroup and its subtree */
};

/* Adds up the usage in the selection's window, for each cgroup and each value of @split. */
int cgroup_cpu_gather(struct cgroup_cpu *all, const struct selection *selection,
		      enum grouping split);

/* Points the rows at their usage. The rows must have their names, and a tree its inner rows. */
void cgroup_cpu_assign(struct cgroup_cpu *all, row_array *rows);

void cgroup_cpu_free(struct cgroup_cpu *all);

#endif
