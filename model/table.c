// SPDX-License-Identifier: MIT
#include "model/table.h"

#include <errno.h>

#include "model/account.h"
#include "model/rank.h"
#include "model/tree.h"

/* The flags that say something about figures grouped by @facet. */
static uint32_t telling_flags(const struct selection *selection, enum facet facet)
{
	uint32_t flags = WAIT_SLEPT | WAIT_AT_LEAST | WAIT_UNPROVEN;

	if (selection->by_stack || facet_needs_stack(facet))
		flags |= WAIT_ESTIMATED;
	if (facet == FACET_HOLDER || facet == FACET_HOLDER_STACK)
		flags |= WAIT_UNCERTAIN;
	return flags;
}

static void group(struct table *table, const struct layout *layout)
{
	const struct store *store = table->selection->store;

	array_for_each(item, &table->selection->items) {
		struct row *row = &table->rows.items[table->rows.count];
		uint32_t at;

		*row = (struct row){
			.value = { layout->facet, facet_of(store, item->key, layout->facet) },
			.place = facet_of(store, item->key, layout->split),
			.key = item->key,
			.kind = row_kind_of(item->key, layout->facet),
			.parent = ROW_NONE,
		};
		at = idmap_intern(&table->index, row_identity(row), table->rows.count);
		if (at == table->rows.count)
			table->rows.count++;
		row = &table->rows.items[at];
		figures_merge(&row->figures, &item->figures);
		if (item->figures.tally.time > row->key_time) {
			row->key = item->key;
			row->key_time = item->figures.tally.time;
		}
		table->row_of_item.items[table->row_of_item.count++] = at;
	}
}

/* Names the rows, and lists those that the search leaves. */
static void list(struct table *table, const struct layout *layout)
{
	const struct store *store = table->selection->store;
	uint32_t flags = telling_flags(table->selection, layout->facet);

	for (uint32_t at = 0; at < table->rows.count; at++) {
		struct row *row = &table->rows.items[at];

		/* Of readers, only the stack can be a guess. */
		row->figures.flags &=
			row->kind == ROW_READERS ? flags & ~(uint32_t)WAIT_UNCERTAIN : flags;
		row->name = facet_name(store, row->key, layout->facet);
		if (!layout->search || !*layout->search || row_contains(row, store, layout->search))
			table->order.items[table->order.count++] = at;
	}
}

/* Ties go to the row with more waiting, and then to the one that was seen first. */
static int sort(struct table *table, const struct layout *layout)
{
	size_t count = table->order.count, known = 0, unknown = 0;
	struct ranked *ranks = calloc(count + 1, sizeof(*ranks));
	int err = 0;

	if (!ranks)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++)
		ranks[i] = (struct ranked){ ~table_row(table, i)->figures.tally.time,
					    table->order.items[i] };
	if (layout->sort != FIELD_WAIT_TOTAL)
		err = rank_sort(ranks, count);
	for (size_t i = 0; i < count; i++) {
		uint32_t at = ranks[i].item;
		uint64_t value;

		if (row_value(&table->rows.items[at], layout->sort, &value))
			ranks[known++] = (struct ranked){ layout->reverse ? value : ~value, at };
		else
			table->order.items[unknown++] = at;
	}
	err = err ?: rank_sort(ranks, known);
	for (size_t i = count; i--;)
		table->order.items[i] = i < known ? ranks[i].item : table->order.items[i - known];
	free(ranks);
	return err;
}

static void empty(struct table *table)
{
	array_for_each(row, &table->rows)
		histogram_free(&row->lengths);
	table->rows.count = table->order.count = table->row_of_item.count = 0;
	idmap_clear(&table->index);
	table->accounts.count = 0;
	idmap_clear(&table->account_index);
}

int table_build(struct table *table, const struct selection *selection, const struct layout *layout)
{
	size_t most = selection->items.count;
	int err = 0;

	empty(table);
	table->selection = selection;
	if (array_reserve(&table->rows, most) || array_reserve(&table->order, most) ||
	    array_reserve(&table->row_of_item, most) || idmap_reserve(&table->index, most + 1))
		return -ENOMEM;
	group(table, layout);
	if (layout->facet == FACET_CGROUP && accounts_gather(table, layout->split))
		return -ENOMEM;
	list(table, layout);
	if (layout->tree)
		err = tree_grow(table, layout);
	accounts_assign(table);
	if (!err && field_needs_lengths(layout->sort))
		err = table_measure(table, 0, table->order.count);
	err = err ?: sort(table, layout);
	if (!err && layout->tree)
		err = tree_arrange(table, layout);
	return err;
}

void table_free(struct table *table)
{
	empty(table);
	array_free(&table->rows);
	array_free(&table->order);
	array_free(&table->row_of_item);
	idmap_free(&table->index);
	array_free(&table->accounts);
	idmap_free(&table->account_index);
}

/* What a row needs in one pass of table_measure(). */
enum need {
	NEEDS_NOTHING,
	NEEDS_LENGTHS,
	HAS_NEEDY_ANCESTOR
};

static int add_lengths(struct table *table, const uint8_t *needs, uint32_t item,
		       const struct histogram *lengths)
{
	uint32_t at = item == IDMAP_NONE ? ROW_NONE : table->row_of_item.items[item];

	for (; at != ROW_NONE && needs[at]; at = table->rows.items[at].parent)
		if (needs[at] == NEEDS_LENGTHS &&
		    histogram_merge(&table->rows.items[at].lengths, lengths))
			return -ENOMEM;
	return 0;
}

static int measure(struct table *table, const uint8_t *needs)
{
	const struct selection *selection = table->selection;
	int err = 0;

	for (const struct slice *slice = selection->first; slice <= selection->last; slice++)
		array_for_each(cell, &slice->cells)
			err = err   ?:
				      add_lengths(table, needs,
						  selection->item_of_key.items[cell->key],
						  &cell->lengths);
	for (size_t i = 0; i < selection->last->open.count; i++) {
		struct histogram age = { 0 };

		histogram_add(&age, bucket_of(selection->last->open.items[i].age), 1);
		err = err ?: add_lengths(table, needs, selection->item_of_open.items[i], &age);
	}
	return err;
}

int table_measure(struct table *table, size_t position, size_t count)
{
	uint8_t *needs = calloc(table->rows.count + 1, sizeof(*needs));
	bool any = false;
	int err;

	if (!needs)
		return -ENOMEM;
	for (; count && position < table->order.count; position++, count--) {
		uint32_t at = table->order.items[position];

		if (!table->rows.items[at].measured) {
			needs[at] = NEEDS_LENGTHS;
			any = table->rows.items[at].measured = true;
		}
	}
	for (uint32_t at = 0; any && at < table->rows.count; at++)
		for (uint32_t up = at; up != ROW_NONE && !needs[at];
		     up = table->rows.items[up].parent)
			if (needs[up])
				needs[at] = HAS_NEEDY_ANCESTOR;
	err = any ? measure(table, needs) : 0;
	free(needs);
	return err;
}

uint32_t table_find(const struct table *table, uint64_t identity)
{
	uint32_t at = idmap_get(&table->index, identity);

	for (uint32_t position = 0; at != ROW_NONE && position < table->order.count; position++)
		if (table->order.items[position] == at)
			return position;
	return ROW_NONE;
}
