/* SPDX-License-Identifier: MIT */
/*
 * A selection grouped into rows and sorted, as a flat list or as a tree.
 *
 * A table owns its rows, is valid as long as its selection, and is used on the main thread. A
 * zeroed table is empty, and building it again reuses its memory.
 */
#ifndef LOCKTOP_MODEL_QUERY_TABLE_H
#define LOCKTOP_MODEL_QUERY_TABLE_H

#include "model/query/cgroup_cpu.h"
#include "model/query/row_changes.h"

struct table_spec {
	enum grouping grouping;
	/* If this is GROUPING_CPU, GROUPING_NODE or GROUPING_SOCKET, each row is split by it. */
	enum grouping split;
	/*
	 * Makes a tree whose inner rows are of this grouping: GROUPING_PROCESS or GROUPING_COMM
	 * above tasks, GROUPING_LOCK_NAME above locks, or GROUPING_SUBTREE above cgroups. A row
	 * that would have one child is left out.
	 */
	enum grouping tree;
	bool with_holdings; /* which rows of locks and holders have anyway */
	/* Returns true if an inner row shows its children. If NULL, all rows do. */
	bool (*expanded)(const struct row *row, void *context);
	void *context;
	const char *search; /* only rows that contain this; may be NULL */
	enum field sort;    /* largest first; rows without a value always come last */
	bool reverse;
	/* If this is on, and of the same selection, rows get their change and vanished ones show.
	 */
	const struct comparison *comparison;
};

struct table {
	const struct selection *selection;
	const struct comparison *comparison; /* NULL unless the rows have a change */
	row_array rows;
	row_indexes order; /* the indexes of the visible rows, from the top */

	/* The rows that match the search, unsorted and including collapsed ones. */
	row_indexes listed;
	row_indexes row_of_item;
	struct idmap index;
	struct cgroup_cpu cgroup_cpu;
	struct holdings holdings;
	vanished_names vanished_names;
};

int table_build(struct table *table, const struct selection *selection,
		const struct table_spec *spec);
/* Rearranges a built table, for a @spec that differs only in the sort or the expanded rows. */
int table_arrange(struct table *table, const struct table_spec *spec);
void table_free(struct table *table);

/* Fills in the histograms of up to @count rows from @position on, in one pass over the window. */
int table_fill_histograms(struct table *table, size_t position, size_t count);

/* The position in the order of the row with this row_identity(), or ROW_NONE. */
uint32_t table_find(const struct table *table, uint64_t identity);

static inline const struct row *table_row(const struct table *table, size_t position)
{
	return &table->rows.items[table->order.items[position]];
}

#endif
