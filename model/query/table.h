/* SPDX-License-Identifier: MIT */
/*
 * A selection grouped by a grouping and sorted, as a flat list or as a tree.
 *
 * A table points into its selection and is valid as long as that is. A zeroed one is empty, and
 * building one again reuses its memory.
 */
#ifndef LOCKTOP_MODEL_QUERY_TABLE_H
#define LOCKTOP_MODEL_QUERY_TABLE_H

#include "model/query/cgroup_cpu.h"

struct table_spec {
	enum grouping grouping;
	enum grouping split; /* GROUPING_CPU, GROUPING_NODE or GROUPING_SOCKET gives a row for each
				place */
	/*
	 * Makes a tree whose inner rows are of this grouping: GROUPING_PROCESS or GROUPING_COMM
	 * above tasks, GROUPING_LOCK_NAME above locks, or GROUPING_SUBTREE above cgroups. A row
	 * that would have one child is left out.
	 */
	enum grouping tree;
	/* Whether an inner row shows its children. Without this, all do. */
	bool (*expanded)(const struct row *row, void *context);
	void *context;
	const char *search; /* only rows that contain this; may be NULL */
	enum field sort;    /* largest first; rows without a value always come last */
	bool reverse;
};

struct table {
	const struct selection *selection;
	row_array rows;
	row_indexes order; /* the rows that show, from the top */

	row_indexes listed; /* those that would, unsorted and with everything expanded */
	row_indexes row_of_item;
	struct idmap index;
	struct cgroup_cpu cgroup_cpu;
};

int table_build(struct table *table, const struct selection *selection,
		const struct table_spec *spec);
/* Much quicker, for a layout that differs from the table's only in its order and what is expanded.
 */
int table_arrange(struct table *table, const struct table_spec *spec);
void table_free(struct table *table);

/* Fills in the histograms of up to @count rows from @position on, in one pass over the window. */
int table_fill_histograms(struct table *table, size_t position, size_t count);

/* Where the row with this row_identity() shows, or ROW_NONE. */
uint32_t table_find(const struct table *table, uint64_t identity);

static inline const struct row *table_row(const struct table *table, size_t position)
{
	return &table->rows.items[table->order.items[position]];
}

#endif
