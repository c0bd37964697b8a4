// SPDX-License-Identifier: MIT
#include "bpf/core/row_tables.h"

#include <errno.h>

static int copy_bins(struct sample_entry *waits, const uint32_t *bins, unsigned int first,
		     unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		if (bins[i] && histogram_add(&waits->lengths, first + i, bins[i]))
			return -ENOMEM;
	return 0;
}

static int drain_row(struct wait_maps *maps, struct kernel_row *row, row_receiver *receive,
		     void *context)
{
	struct sample_entry waits = { .key = row->labels.key,
				      .tally = row->tally,
				      .max_at = wait_maps_our_time(maps, row->max_at) };
	int err = copy_bins(&waits, row->bins, row->band * BAND_BINS, BAND_BINS);

	if (!err)
		receive(context, &row->labels, &waits, row->weight);
	histogram_free(&waits.lengths);
	maps->links[row->link] = 0;
	memset(row, 0, offsetof(struct kernel_row, labels));
	return err;
}

static int drain_overflow(const struct wait_maps *maps, struct overflow *overflow, unsigned int cpu,
			  unsigned int kind, row_receiver *receive, void *context)
{
	struct wait_key key = {
		.cpu = (uint16_t)cpu,
		.type = (uint8_t)(kind == OVERFLOW_MUTEX_SPIN ? TYPE_MUTEX : kind),
		.flags = kind == OVERFLOW_MUTEX_SPIN || wait_types[kind].never_sleeps ? 0 :
											WAIT_SLEPT,
	};
	struct sample_entry waits = { .key = wait_key_folded(&key),
				      .tally = overflow->tally,
				      .max_at = wait_maps_our_time(maps, overflow->max_at) };
	int err;

	if (!waits.tally.count)
		return 0;
	err = copy_bins(&waits, overflow->bins, 0, BINS);
	if (!err)
		receive(context, NULL, &waits, 0);
	histogram_free(&waits.lengths);
	memset(overflow, 0, sizeof(*overflow));
	return err;
}

int row_tables_drain(struct wait_maps *maps, row_receiver *receive, void *context)
{
	unsigned int parity = ~maps->shared->generation & 1;
	int err = 0;

	maps->skipped[parity] = false;
	for (unsigned int hook = 0; hook < maps->sizes.hooks; hook++) {
		struct row_table *table = &maps->hooks[hook].tables[parity];
		struct kernel_row *rows =
			maps->rows + (size_t)(hook * 2 + parity) * maps->sizes.rows;

		/* A hook may still be writing. The table has its next turn in two generations. */
		if (maps->sequences[hook] & 1) {
			maps->skipped[parity] = true;
			continue;
		}
		for (uint32_t at = 0; at < table->rows; at++)
			err = err ?: drain_row(maps, &rows[at], receive, context);
		for (unsigned int kind = 0; table->overflowed && kind < OVERFLOWS; kind++)
			err = err   ?:
				      drain_overflow(maps, &table->overflows[kind],
						     hook / WAIT_SOURCES, kind, receive, context);
		table->rows = table->overflowed = 0;
	}
	return err;
}
