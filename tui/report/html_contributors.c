// SPDX-License-Identifier: MIT
#include "tui/report/html_contributors.h"

#include <errno.h>

static int compare(const void *left, const void *right)
{
	const struct contributor *a = left, *b = right;

	if (a->row != b->row)
		return a->row < b->row ? -1 : 1;
	if (a->figures.tally.time != b->figures.tally.time)
		return a->figures.tally.time > b->figures.tally.time ? -1 : 1;
	return a->id < b->id ? -1 : a->id > b->id;
}

struct indexes {
	struct idmap contributors, members;
};

static int add(struct contributors *set, struct indexes *indexes, uint32_t row,
	       const struct selected *item)
{
	const struct store *store = set->table->selection->store;
	const struct name *name = grouping_name(store, item->key, set->grouping);
	const struct contributor new = { row, grouping_of(store, item->key, set->grouping),
					 .key = item->key };
	uint32_t at = idmap_intern(&indexes->contributors, hash_pair(new.id, row), set->list.count);
	size_t known = indexes->members.count;

	if (at == IDMAP_NONE || (at == set->list.count && array_push(&set->list, new)) ||
	    idmap_intern(&indexes->members,
			 hash_pair(grouping_subject(item->key, set->grouping), at),
			 0) == IDMAP_NONE)
		return -ENOMEM;
	figures_merge(&set->list.items[at].figures, &item->figures);
	if (name && name->partial)
		set->list.items[at].merged = true;
	else
		set->list.items[at].members += indexes->members.count > known;
	return 0;
}

int contributors_build(struct contributors *set, const struct table *table, enum grouping grouping)
{
	bool *visible = calloc(table->rows.count + 1, sizeof(*visible));
	struct indexes indexes = { 0 };
	int err = 0;

	if (!visible)
		return -ENOMEM;
	set->table = table;
	set->grouping = grouping;
	array_for_each(row, &table->order)
		visible[*row] = true;
	for (size_t i = 0; !err && i < table->row_of_item.count; i++)
		if (visible[table->row_of_item.items[i]])
			err = add(set, &indexes, table->row_of_item.items[i],
				  &table->selection->items.items[i]);
	if (set->list.count)
		qsort(set->list.items, set->list.count, sizeof(*set->list.items), compare);
	idmap_free(&indexes.contributors);
	idmap_free(&indexes.members);
	free(visible);
	return err;
}

void contributors_free(struct contributors *set)
{
	array_free(&set->list);
}

/* The position in the list of the first contributor to @row or to a later row. */
static size_t first_from(const struct contributors *set, size_t row)
{
	size_t low = 0, high = set->list.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (set->list.items[middle].row < row)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

size_t contributors_of(const struct contributors *set, const struct row *row,
		       const struct contributor **found)
{
	static const struct contributor none;
	size_t index, first;

	*found = &none;
	if (!set->list.count)
		return 0;
	index = (size_t)(row - set->table->rows.items);
	first = first_from(set, index);
	*found = set->list.items + first;
	return first_from(set, index + 1) - first;
}

struct row contributor_row(const struct contributors *set, const struct contributor *contributor)
{
	const struct store *store = set->table->selection->store;

	return (struct row){ .store = store,
			     .value = { set->grouping, contributor->id },
			     .key = contributor->key,
			     .name = grouping_name(store, contributor->key, set->grouping),
			     .figures = contributor->figures,
			     .kind = row_kind_of(store, contributor->key, set->grouping),
			     .parent = ROW_NONE };
}
