// SPDX-License-Identifier: MIT
#include "model/query/table.h"

#include <errno.h>
#include <sys/param.h>

#include "model/query/row_histograms.h"
#include "model/query/tree.h"

/* The flags that are relevant to the figures of @row. */
static uint32_t relevant_flags(const struct selection *selection, const struct row *row)
{
	uint32_t flags =
		WAIT_SLEPT | WAIT_AT_LEAST | WAIT_LOCK_UNKNOWN | WAIT_POLLED | FIGURES_AT_LEAST;
	enum grouping grouping = row->value.grouping;

	/* A blocked wait gets its type and its object from its stack. */
	if (selection_estimates(selection, &row->figures) || grouping_needs_stack(grouping) ||
	    (grouping == GROUPING_LOCK && row->figures.classes == CLASS_BIT(CLASS_BLOCKED)))
		flags |= WAIT_ESTIMATED;
	/* That readers held the lock is certain; only their stack can be a guess. */
	if ((grouping_is_of_holders(grouping) || grouping == GROUPING_HOLDER_STACK) &&
	    row->kind != ROW_READERS)
		flags |= WAIT_UNCERTAIN;
	return flags;
}

/* Returns the index of the row that @key belongs to, which is added if new, or ROW_NONE. */
static uint32_t intern_row(struct table *table, const struct wait_key *key,
			   const struct table_spec *spec)
{
	const struct store *store = table->selection->store;
	const struct row row = {
		.store = store,
		.value = { spec->grouping, grouping_of(store, key, spec->grouping) },
		.split_id = grouping_of(store, key, spec->split),
		.key = key,
		.kind = row_kind_of(store, key, spec->grouping),
		.parent = ROW_NONE,
	};
	uint32_t at = idmap_intern(&table->index, row_identity(&row), table->rows.count);

	return at == table->rows.count && array_push(&table->rows, row) ? ROW_NONE : at;
}

static int group(struct table *table, const struct table_spec *spec)
{
	array_for_each(item, &table->selection->items) {
		uint32_t at = intern_row(table, item->key, spec);
		struct row *row;

		if (at == ROW_NONE || array_push(&table->row_of_item, at))
			return -ENOMEM;
		row = &table->rows.items[at];
		figures_merge(&row->figures, &item->figures);
		if (item->figures.tally.time > row->key_time) {
			row->key = item->key;
			row->key_time = item->figures.tally.time;
		}
	}
	return 0;
}

/* In a split table, a cgroup with per-CPU counters gets its rows even where it has no waits. */
static int add_cpu_usage(struct table *table, const struct table_spec *spec)
{
	if (cgroup_cpu_gather(&table->cgroup_cpu, table->selection, spec->split))
		return -ENOMEM;
	array_for_each(cpu, &table->cgroup_cpu.cgroups)
		if (spec->split && intern_row(table, &cpu->key, spec) == ROW_NONE)
			return -ENOMEM;
	return 0;
}

static int add_changes(struct table *table, const struct table_spec *spec)
{
	const struct changed_rows rows = { spec->grouping,	spec->split,
					   &table->rows,	&table->index,
					   &table->row_of_item, &table->vanished_names };

	return row_changes_fill(&rows, table->comparison);
}

/* Names the rows, and lists those that match the search. */
static void list(struct table *table, const struct table_spec *spec)
{
	for (uint32_t at = 0; at < table->rows.count; at++) {
		struct row *row = &table->rows.items[at];

		row->figures.flags &= relevant_flags(table->selection, row);
		row->name = row->name ?: grouping_name(row->store, row->key, spec->grouping);
		if (!spec->search || !*spec->search || row_contains(row, spec->search))
			table->listed.items[table->listed.count++] = at;
	}
}

/* Each row is a group, and an item also counts for the rows above its own in a tree. */
static int add_holdings(struct table *table)
{
	struct holdings *holdings = &table->holdings;
	struct row *rows = table->rows.items;

	while (holdings->all.count < table->rows.count)
		if (holdings_add_group(holdings) == IDMAP_NONE)
			return -ENOMEM;
	for (size_t item = 0; item < table->row_of_item.count; item++)
		for (uint32_t at = table->row_of_item.items[item]; at != ROW_NONE;
		     at = rows[at].parent)
			holdings_add_item(holdings, at, &table->selection->items.items[item]);
	for (size_t at = 0; at < table->rows.count; at++)
		rows[at].holding = &holdings->all.items[at];
	return holdings_finish(holdings, table->selection);
}

struct sort_key {
	uint64_t value, time, time_before;
	uint32_t position; /* in the unsorted order */
	bool has_value;
};

/* Rows without a value come last. Ties go to more waiting, and then to the row seen first. */
static int compare_rows(const void *left, const void *right)
{
	const struct sort_key *a = left, *b = right;

	if (a->has_value != b->has_value)
		return a->has_value ? -1 : 1;
	if (a->has_value && a->value != b->value)
		return a->value > b->value ? -1 : 1;
	if (a->time != b->time)
		return a->time > b->time ? -1 : 1;
	if (a->time_before != b->time_before)
		return a->time_before > b->time_before ? -1 : 1;
	return a->position < b->position ? -1 : 1;
}

static int sort(struct table *table, const struct table_spec *spec)
{
	size_t count = table->listed.count;
	struct sort_key *keys = calloc(count + 1, sizeof(*keys));

	if (!keys)
		return -ENOMEM;
	for (uint32_t i = 0; i < count; i++) {
		const struct row *row = &table->rows.items[table->listed.items[i]];
		uint64_t value;
		bool has_value = row_value(row, spec->sort, &value);

		keys[i] =
			(struct sort_key){ spec->reverse ? ~value : value, row->figures.tally.time,
					   row->change.before.time, i, has_value };
	}
	qsort(keys, count, sizeof(*keys), compare_rows);
	for (size_t i = 0; i < count; i++)
		table->order.items[i] = table->listed.items[keys[i].position];
	table->order.count = count;
	free(keys);
	return 0;
}

static void empty(struct table *table)
{
	array_for_each(row, &table->rows)
		histogram_free(&row->lengths);
	table->rows.count = table->order.count = table->listed.count = table->row_of_item.count = 0;
	idmap_clear(&table->index);
	table->cgroup_cpu.cgroups.count = 0;
	idmap_clear(&table->cgroup_cpu.index);
	holdings_free(&table->holdings);
}

int table_build(struct table *table, const struct selection *selection,
		const struct table_spec *spec)
{
	const struct tree tree = { &table->rows, &table->index, &table->listed };

	empty(table);
	table->selection = selection;
	table->comparison = comparison_is_on(spec->comparison) ? spec->comparison : NULL;
	if (group(table, spec) ||
	    (spec->grouping == GROUPING_CGROUP && add_cpu_usage(table, spec)) ||
	    (table->comparison && add_changes(table, spec)) ||
	    array_reserve(&table->listed, table->rows.count))
		return -ENOMEM;
	list(table, spec);
	if ((spec->tree && tree_grow(&tree, spec->tree)) ||
	    array_reserve(&table->order, table->listed.count))
		return -ENOMEM;
	cgroup_cpu_assign(&table->cgroup_cpu, &table->rows);
	if ((spec->with_holdings || spec->grouping == GROUPING_LOCK ||
	     grouping_is_of_holders(spec->grouping)) &&
	    add_holdings(table))
		return -ENOMEM;
	return table_arrange(table, spec);
}

int table_arrange(struct table *table, const struct table_spec *spec)
{
	const struct tree tree = { &table->rows, &table->index, &table->order };
	int err = 0;

	if (field_needs_lengths(spec->sort) && table->listed.count)
		err = row_histograms_fill(&table->rows, table->listed.items, table->listed.count,
					  table->selection, &table->row_of_item);
	err = err ?: sort(table, spec);
	return err || !spec->tree ? err : tree_arrange(&tree, spec->expanded, spec->context);
}

int table_fill_histograms(struct table *table, size_t position, size_t count)
{
	if (position >= table->order.count)
		return 0;
	return row_histograms_fill(&table->rows, table->order.items + position,
				   MIN(count, table->order.count - position), table->selection,
				   &table->row_of_item);
}

void table_free(struct table *table)
{
	empty(table);
	array_free(&table->rows);
	array_free(&table->order);
	array_free(&table->listed);
	array_free(&table->row_of_item);
	array_free(&table->vanished_names);
	idmap_free(&table->index);
	cgroup_cpu_free(&table->cgroup_cpu);
}

uint32_t table_find(const struct table *table, uint64_t identity)
{
	uint32_t at = idmap_get(&table->index, identity);

	for (uint32_t position = 0; at != ROW_NONE && position < table->order.count; position++)
		if (table->order.items[position] == at)
			return position;
	return ROW_NONE;
}
