// SPDX-License-Identifier: MIT
#include "bpf/kernel/rows.h"

#define PROBES 8

/* Both hold one stretch for each table of each CPU. */
MAPPED_ARRAY(struct kernel_row) rows SEC(".maps");
MAPPED_ARRAY(uint64_t) row_links SEC(".maps");

const volatile uint32_t rows_per_table = 1;

/* The number in the map of the row for @slot, which is made if need be, or -1. */
__noinline int rows_find(struct cpu_state *cpu, const struct slot *slot, uint32_t band)
{
	uint32_t links = rows_per_table * LINKS_PER_ROW, stretch, home;
	struct row_table *table;
	uint64_t id;

	if (!cpu || !slot)
		return -1;
	table = &cpu->tables[cpu->generation & 1];
	stretch = bpf_get_smp_processor_id() * 2 + (uint32_t)(cpu->generation & 1);
	id = row_id(&slot->labels.key, band);
	home = (uint32_t)((id >> 32) * (links - PROBES) >> 32) + stretch * links;

	for (uint32_t probe = 0; probe < PROBES; probe++) {
		uint64_t *link = array_at(&row_links, home + probe);
		struct kernel_row *row;
		uint32_t at;

		if (!link || (!*link && table->rows >= rows_per_table))
			return -1;
		at = stretch * rows_per_table + (*link ? (uint32_t)*link - 1 : table->rows);
		row = array_at(&rows, at);
		if (!row)
			return -1;
		if (!*link) {
			/* The poller left the figures zeroed. */
			row->id = id;
			row->band = band;
			row->link = home + probe;
			row->labels = slot->labels;
			*link = ++table->rows;
		}
		if (row->id == id)
			return (int)at;
	}
	return -1;
}

__noinline uint32_t rows_bucket(uint64_t length)
{
	return bucket_of(length);
}

static __always_inline void add_wait(struct tally *tally, uint64_t *max_at, const struct slot *slot,
				     uint64_t end)
{
	uint64_t length = end - slot->start;

	if (length >= tally->max)
		*max_at = end;
	tally_count(tally, length);
	tally->time += length;
	tally->spin += slot_spin_at(slot->spin, end);
}

__noinline int rows_add(struct cpu_state *cpu, const struct slot *slot, uint64_t end)
{
	struct kernel_row *row;
	struct row_table *table;
	struct overflow *overflow;
	uint64_t kind;
	uint32_t bucket;

	if (!cpu || !slot)
		return 0;
	/* The clock that programs read can step back by a few nanoseconds. */
	if (end <= slot->start)
		end = slot->start + 1;
	bucket = rows_bucket(end - slot->start);
	row = array_at(&rows, (uint32_t)rows_find(cpu, slot, bucket / BAND_BUCKETS));
	if (likely(row)) {
		add_wait(&row->tally, &row->max_at, slot, end);
		row->bins[within(bucket, BAND_BUCKETS)]++;
		row->weight += slot->weight;
		if (slot->labels.time > row->labels.time) {
			row->labels.time = slot->labels.time;
			row->labels.task = slot->labels.task;
			row->labels.holder = slot->labels.holder;
		}
		return 0;
	}

	kind = slot->labels.key.type;
	if (kind == LOCK_MUTEX && !(slot->labels.key.flags & WAIT_SLEPT))
		kind = OVERFLOW_MUTEX_SPIN;
	barrier_var(kind);
	if (kind >= OVERFLOWS)
		return 0;
	table = &cpu->tables[cpu->generation & 1];
	table->overflowed = true;
	overflow = &table->overflows[kind];
	add_wait(&overflow->tally, &overflow->max_at, slot, end);
	overflow->bins[within(bucket, BUCKETS)]++;
	return 0;
}
