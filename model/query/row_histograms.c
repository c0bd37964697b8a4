// SPDX-License-Identifier: MIT
/*
 * Gives a table's rows their histograms. The window's bins are first gathered by row, since adding
 * them one by one to sparse histograms all over memory takes several times as long. A screenful of
 * rows counts them in full histograms, and more rows have them sorted.
 */
#include <errno.h>
#include <stdlib.h>

#include "model/data/histogram_bin.h"
#include "model/query/table.h"

/* How many histograms ahead their bins are fetched from memory. */
#define LOOKAHEAD 16

/* Counting takes 2 KiB a row, and sorting at least 24 bytes a cell of the window. */
#define ROWS_COUNTED_MAX 256

/* The bins of one cell or open wait. */
struct source {
	const struct bin *bins;
	uint32_t count, row;
};

struct measure {
	struct table *table;
	/* For each row, the nearest one at or above it that is being measured, or ROW_NONE. */
	uint32_t *targets;
	size_t rows; /* that are being measured */
	ARRAY(struct source) sources;
	struct bin *ages; /* of the open waits */
	size_t *ends;	  /* of each row's bins, as far as they are filled in */
	struct bin *bins;
};

static uint32_t target_of(const struct measure *measure, uint32_t item)
{
	return item == IDMAP_NONE ? ROW_NONE :
				    measure->targets[measure->table->row_of_item.items[item]];
}

static int visit_sources(struct measure *measure, void (*visit)(struct measure *, struct source))
{
	const struct selection *selection = measure->table->selection;
	size_t open = selection->last->open.count, keys = selection->item_of_key.count;
	uint32_t *target_of_key = calloc(keys + 1, sizeof(*target_of_key));

	measure->ages = calloc(open + 1, sizeof(*measure->ages));
	if (!target_of_key || !measure->ages) {
		free(target_of_key);
		return -ENOMEM;
	}
	for (size_t key = 0; key < keys; key++)
		target_of_key[key] = target_of(measure, selection->item_of_key.items[key]);
	for (const struct interval *interval = selection->first; interval <= selection->last;
	     interval++)
		array_for_each(cell, &interval->cells)
			if (target_of_key[cell->key] != ROW_NONE)
				visit(measure, (struct source){ histogram_bins(&cell->lengths),
								cell->lengths.count,
								target_of_key[cell->key] });
	for (size_t i = 0; i < open; i++) {
		uint32_t row = target_of(measure, selection->item_of_open.items[i]);

		measure->ages[i] =
			(struct bin){ (uint8_t)bin_of(selection->last->open.items[i].age), 1 };
		if (row != ROW_NONE)
			visit(measure, (struct source){ &measure->ages[i], 1, row });
	}
	free(target_of_key);
	return 0;
}

static void count_source(struct measure *measure, struct source source)
{
	struct bin *full = measure->bins + measure->ends[source.row] - BINS;

	for (const struct bin *bin = source.bins; bin < source.bins + source.count; bin++)
		full[bin->bin] = (struct bin){ bin->bin, (full[bin->bin].count + bin->count) &
								 (UINT64_MAX >> 8) };
}

static int count_bins(struct measure *measure)
{
	size_t rows = measure->table->rows.count, total = 0;

	for (size_t row = 0; row < rows; row++)
		measure->ends[row] = total += measure->targets[row] == row ? BINS : 0;
	measure->bins = calloc(total + 1, sizeof(*measure->bins));
	if (!measure->bins || visit_sources(measure, count_source))
		return -ENOMEM;
	for (size_t row = 0, at = 0, kept = 0; row < rows; measure->ends[row++] = kept)
		for (; at < measure->ends[row]; at++)
			if (measure->bins[at].count)
				measure->bins[kept++] = measure->bins[at];
	return 0;
}

/* There is room for every cell and open wait. */
static void list_source(struct measure *measure, struct source source)
{
	measure->sources.items[measure->sources.count++] = source;
	measure->ends[source.row] += source.count;
}

static int list_sources(struct measure *measure)
{
	const struct selection *selection = measure->table->selection;
	size_t most = selection->last->open.count + 1;

	for (const struct interval *interval = selection->first; interval <= selection->last;
	     interval++)
		most += interval->cells.count;
	return array_reserve(&measure->sources, most) ?: visit_sources(measure, list_source);
}

static int sort_bins(struct measure *measure)
{
	const struct source *sources = measure->sources.items;
	size_t total = 0;

	for (size_t row = 0; row < measure->table->rows.count; row++) {
		size_t count = measure->ends[row];

		measure->ends[row] = total;
		total += count;
	}
	measure->bins = malloc((total + 1) * sizeof(*measure->bins));
	if (!measure->bins)
		return -ENOMEM;
	for (size_t at = 0; at < measure->sources.count; at++) {
		if (at + LOOKAHEAD < measure->sources.count)
			__builtin_prefetch(sources[at + LOOKAHEAD].bins);
		for (size_t i = 0; i < sources[at].count; i++)
			measure->bins[measure->ends[sources[at].row]++] = sources[at].bins[i];
	}
	return 0;
}

static int give_bins(const struct measure *measure)
{
	struct row *rows = measure->table->rows.items;
	int err = 0;

	for (size_t row = 0, start = 0; row < measure->table->rows.count;
	     start = measure->ends[row++]) {
		for (uint32_t up = measure->targets[row];
		     start < measure->ends[row] && up != ROW_NONE;
		     up = rows[up].parent == ROW_NONE ? ROW_NONE :
							measure->targets[rows[up].parent])
			err = err   ?:
				      histogram_add_bins(&rows[up].lengths, measure->bins + start,
							 measure->ends[row] - start);
	}
	return err;
}

/* Leaves out the rows that have been measured. */
static void choose_targets(struct measure *measure, size_t position, size_t count)
{
	struct table *table = measure->table;
	struct row *rows = table->rows.items;
	uint32_t *targets = measure->targets;

	for (size_t row = 0; row < table->rows.count; row++)
		targets[row] = ROW_NONE;
	for (; count && position < table->order.count; position++, count--) {
		uint32_t row = table->order.items[position];

		if (!rows[row].measured) {
			targets[row] = row;
			rows[row].measured = true;
			measure->rows++;
		}
	}
	for (uint32_t row = 0; measure->rows && row < table->rows.count; row++)
		for (uint32_t up = row; up != ROW_NONE && targets[row] == ROW_NONE;
		     up = rows[up].parent)
			targets[row] = targets[up];
}

int table_fill_histograms(struct table *table, size_t position, size_t count)
{
	struct measure measure = { .table = table,
				   .targets =
					   calloc(table->rows.count + 1, sizeof(*measure.targets)),
				   .ends = calloc(table->rows.count + 1, sizeof(*measure.ends)) };
	int err = measure.targets && measure.ends ? 0 : -ENOMEM;

	if (!err)
		choose_targets(&measure, position, count);
	if (measure.rows > ROWS_COUNTED_MAX)
		err = list_sources(&measure) ?: sort_bins(&measure) ?: give_bins(&measure);
	else if (measure.rows)
		err = count_bins(&measure) ?: give_bins(&measure);
	free(measure.targets);
	array_free(&measure.sources);
	free(measure.ages);
	free(measure.ends);
	free(measure.bins);
	return err;
}
