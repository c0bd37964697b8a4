// SPDX-License-Identifier: MIT
#include "model/query/row_histograms.h"

#include <errno.h>

/*
 * The window's bins are first sorted by row, with a counting sort. Adding them one by one to sparse
 * histograms all over memory would take several times as long.
 */
struct bin_sort {
	const struct selection *selection;
	const row_indexes *row_of_item;
	uint32_t *targets; /* for each row, the nearest wanted row at or above it, or ROW_NONE */
	uint32_t *target_of_key;
	size_t *ends;	  /* for each row, the end of its bins so far */
	struct bin *bins; /* NULL during the first pass, which only counts */
};

static uint32_t target_of(const struct bin_sort *sort, uint32_t item)
{
	return item == IDMAP_NONE ? ROW_NONE : sort->targets[sort->row_of_item->items[item]];
}

static void add_bins(struct bin_sort *sort, uint32_t row, const struct histogram *lengths)
{
	if (row == ROW_NONE)
		return;
	for (size_t i = 0; sort->bins && i < lengths->count; i++)
		sort->bins[sort->ends[row] + i] = histogram_bins(lengths)[i];
	sort->ends[row] += lengths->count;
}

static void add_window(struct bin_sort *sort)
{
	const struct selection *selection = sort->selection;

	for (const struct interval *interval = selection->first; interval <= selection->last;
	     interval++)
		array_for_each(entry, &interval->entries)
			add_bins(sort, sort->target_of_key[entry->key], &entry->lengths);
	for (size_t i = 0; i < selection->last->open.count; i++) {
		struct histogram age = { 0 };

		/* A histogram's first bin needs no allocation, so this cannot fail. */
		histogram_add(&age, bin_of(selection->last->open.items[i].age), 1);
		add_bins(sort, target_of(sort, selection->item_of_open.items[i]), &age);
	}
}

static int sort_bins(struct bin_sort *sort, size_t row_count)
{
	size_t total = 0;

	for (size_t key = 0; key < sort->selection->item_of_key.count; key++)
		sort->target_of_key[key] = target_of(sort, sort->selection->item_of_key.items[key]);
	add_window(sort);
	for (size_t row = 0; row < row_count; row++) {
		size_t count = sort->ends[row];

		sort->ends[row] = total;
		total += count;
	}
	sort->bins = malloc((total + 1) * sizeof(*sort->bins));
	if (!sort->bins)
		return -ENOMEM;
	add_window(sort);
	return 0;
}

/* Adds each row's bins to that row and to its wanted ancestors. */
static int fill_rows(const struct bin_sort *sort, row_array *rows)
{
	int err = 0;

	for (size_t row = 0, start = 0; row < rows->count; start = sort->ends[row++])
		for (uint32_t up = (uint32_t)row; !err && start < sort->ends[row] && up != ROW_NONE;
		     up = rows->items[up].parent)
			if (sort->targets[up] == up)
				err = histogram_add_bins(&rows->items[up].lengths,
							 sort->bins + start,
							 sort->ends[row] - start);
	return err;
}

/* Returns false if all the wanted rows already have their histograms. */
static bool choose_targets(uint32_t *targets, row_array *rows, const uint32_t *wanted, size_t count)
{
	bool any = false;

	for (size_t row = 0; row < rows->count; row++)
		targets[row] = ROW_NONE;
	for (const uint32_t *row = wanted; row < wanted + count; row++) {
		if (!rows->items[*row].has_lengths) {
			targets[*row] = *row;
			any = rows->items[*row].has_lengths = true;
		}
	}
	for (uint32_t row = 0; any && row < rows->count; row++)
		for (uint32_t up = row; up != ROW_NONE && targets[row] == ROW_NONE;
		     up = rows->items[up].parent)
			targets[row] = targets[up];
	return any;
}

int row_histograms_fill(row_array *rows, const uint32_t *wanted, size_t count,
			const struct selection *selection, const row_indexes *row_of_item)
{
	struct bin_sort sort = {
		.selection = selection,
		.row_of_item = row_of_item,
		.targets = calloc(rows->count + 1, sizeof(*sort.targets)),
		.target_of_key = calloc(selection->item_of_key.count + 1, sizeof(uint32_t)),
		.ends = calloc(rows->count + 1, sizeof(*sort.ends)),
	};
	int err = sort.targets && sort.target_of_key && sort.ends ? 0 : -ENOMEM;

	if (!err && choose_targets(sort.targets, rows, wanted, count))
		err = sort_bins(&sort, rows->count) ?: fill_rows(&sort, rows);
	free(sort.targets);
	free(sort.target_of_key);
	free(sort.ends);
	free(sort.bins);
	return err;
}
