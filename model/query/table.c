// SPDX-License-Identifier: MIT
#include "model/query/table.h"

#include <errno.h>

#include "model/base/radix_sort.h"
#include "model/query/cgroup_cpu.h"
#include "model/query/tree.h"

/* The flags that say something about figures grouped by @grouping. */
static uint32_t telling_flags(const struct selection *selection, enum grouping grouping)
{
	uint32_t flags = WAIT_SLEPT | WAIT_AT_LEAST | WAIT_LOCK_UNKNOWN | FIGURES_AT_LEAST;

	if (selection->by_stack || grouping_needs_stack(grouping))
		flags |= WAIT_ESTIMATED;
	if (grouping == GROUPING_HOLDER || grouping == GROUPING_HOLDER_STACK)
		flags |= WAIT_UNCERTAIN;
	return flags;
}

static struct row row_of(const struct store *store, const struct wait_key *key,
			 const struct table_spec *spec)
{
	return (struct row){
		.value = { spec->grouping, grouping_of(store, key, spec->grouping) },
		.split_id = grouping_of(store, key, spec->split),
		.key = key,
		.kind = row_kind_of(store, key, spec->grouping),
		.parent = ROW_NONE,
	};
}

/* In short loops, since the processor then overlaps their cache misses. */
static int group(struct table *table, const struct table_spec *spec)
{
	const struct selection *selection = table->selection;
	const struct selected *items = selection->items.items;
	size_t count = table->row_of_item.count = selection->items.count;
	uint64_t *identities = malloc((count + 1) * sizeof(*identities));
	uint32_t *places = table->row_of_item.items;

	if (!identities)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++)
		identities[i] = row_identity_of(
			(struct grouping_value){
				spec->grouping,
				grouping_of(selection->store, items[i].key, spec->grouping) },
			grouping_of(selection->store, items[i].key, spec->split),
			items[i].key->flags & WAIT_LOCK_UNKNOWN);
	if (idmap_number(&table->index, identities, count)) {
		free(identities);
		return -ENOMEM;
	}
	for (size_t i = 0; i < count; i++)
		places[i] = (uint32_t)identities[i];
	free(identities);

	for (size_t i = 0; i < count; i++) {
		struct row *row = &table->rows.items[places[i]];

		if (places[i] == table->rows.count)
			table->rows.items[table->rows.count++] =
				row_of(selection->store, items[i].key, spec);
		figures_merge(&row->figures, &items[i].figures);
		if (items[i].figures.tally.time > row->key_time) {
			row->key = items[i].key;
			row->key_time = items[i].figures.tally.time;
		}
	}
	return 0;
}

/* Names the rows, and lists those that the search leaves. */
static void list(struct table *table, const struct table_spec *spec)
{
	const struct store *store = table->selection->store;
	uint32_t flags = telling_flags(table->selection, spec->grouping);

	for (uint32_t at = 0; at < table->rows.count; at++) {
		struct row *row = &table->rows.items[at];

		/* Of readers, only the stack can be a guess. */
		row->figures.flags &=
			row->kind == ROW_READERS ? flags & ~(uint32_t)WAIT_UNCERTAIN : flags;
		row->name = grouping_name(store, row->key, spec->grouping);
		if (!spec->search || !*spec->search || row_contains(row, store, spec->search))
			table->order.items[table->order.count++] = at;
	}
}

/*
 * Ties go to the row with more waiting, and then to the one that was seen first. The rows are read
 * only once, while they are still in the order of memory.
 */
static int sort(struct table *table, const struct table_spec *spec)
{
	size_t count = table->order.count, known = 0, unknown = 0;
	struct ranked *ranks = malloc((count + 1) * sizeof(*ranks));
	struct {
		uint64_t value;
		bool known;
	} *fields = malloc((table->rows.count + 1) * sizeof(*fields));
	int err = ranks && fields ? 0 : -ENOMEM;

	for (size_t i = 0; !err && i < count; i++) {
		uint32_t at = table->order.items[i];

		ranks[i] = (struct ranked){ ~table->rows.items[at].figures.tally.time, at };
		fields[at].known = row_value(&table->rows.items[at], spec->sort, &fields[at].value);
	}
	if (!err && spec->sort != FIELD_WAIT_TOTAL)
		err = radix_sort(ranks, count);
	for (size_t i = 0; !err && i < count; i++) {
		uint32_t at = ranks[i].item;

		if (fields[at].known)
			ranks[known++] = (struct ranked){ spec->reverse ? fields[at].value :
									  ~fields[at].value,
							  at };
		else
			table->order.items[unknown++] = at;
	}
	err = err ?: radix_sort(ranks, known);
	for (size_t i = count; !err && i--;)
		table->order.items[i] = i < known ? ranks[i].item : table->order.items[i - known];
	free(ranks);
	free(fields);
	return err;
}

static void empty(struct table *table)
{
	array_for_each(row, &table->rows)
		histogram_free(&row->lengths);
	table->rows.count = table->order.count = table->listed.count = table->row_of_item.count = 0;
	idmap_clear(&table->index);
	table->accounts.count = 0;
	idmap_clear(&table->account_index);
}

int table_build(struct table *table, const struct selection *selection,
		const struct table_spec *spec)
{
	size_t most = selection->items.count;
	int err = 0;

	empty(table);
	table->selection = selection;
	/* With room for a tree's inner rows, which costs nothing until it is used. */
	if (array_reserve(&table->rows, most + most / 2) || array_reserve(&table->order, most) ||
	    array_reserve(&table->row_of_item, most))
		return -ENOMEM;
	if (group(table, spec) ||
	    (spec->grouping == GROUPING_CGROUP && accounts_gather(table, spec->split)))
		return -ENOMEM;
	list(table, spec);
	if (spec->tree)
		err = tree_grow(table, spec);
	accounts_assign(table);
	array_for_each(row, &table->order)
		err = err ?: array_push(&table->listed, *row);
	return err ?: table_arrange(table, spec);
}

int table_arrange(struct table *table, const struct table_spec *spec)
{
	int err = 0;

	table->order.count = 0;
	array_for_each(row, &table->listed)
		table->order.items[table->order.count++] = *row;
	if (field_needs_lengths(spec->sort))
		err = table_fill_histograms(table, 0, table->order.count);
	err = err ?: sort(table, spec);
	return err || !spec->tree ? err : tree_arrange(table, spec);
}

void table_free(struct table *table)
{
	empty(table);
	array_free(&table->rows);
	array_free(&table->order);
	array_free(&table->listed);
	array_free(&table->row_of_item);
	idmap_free(&table->index);
	array_free(&table->accounts);
	idmap_free(&table->account_index);
}

uint32_t table_find(const struct table *table, uint64_t identity)
{
	uint32_t at = idmap_get(&table->index, identity);

	for (uint32_t position = 0; at != ROW_NONE && position < table->order.count; position++)
		if (table->order.items[position] == at)
			return position;
	return ROW_NONE;
}
