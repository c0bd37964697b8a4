/* SPDX-License-Identifier: MIT */
/*
 * The hash tables in which hooks add up the waits that have ended. Hooks fill the tables of the
 * current generation, while the poller empties those of the generation before.
 */
#ifndef LOCKTOP_BPF_PROGS_SHARED_ROW_H
#define LOCKTOP_BPF_PROGS_SHARED_ROW_H

#include "bpf/progs/shared/labels.h"
#include "model/data/histogram_bin.h"

/* A band is a run of this many bins of the histogram. A row has bins for one band only. */
#define BAND_BINS 16

/* The waits of one key whose lengths lie in one band. */
struct kernel_row {
	uint64_t id;
	struct tally tally;
	uint64_t max_at; /* when the longest wait ended */
	uint64_t weight; /* the sum of the slots' weights */
	uint32_t band;
	uint32_t link; /* the number of the link that points at this row */
	uint32_t bins[BAND_BINS];
	struct wait_labels labels;
} CACHE_ALIGNED;

/* Equal ids mean the same row. The CPU can work on the two chains of hashes at once. */
static inline uint64_t row_id(const struct wait_key *key, uint32_t band)
{
	uint64_t chains[2] = { HASH_SEED, HASH_SEED >> 1 };

	for (int part = 0; part < KEY_PARTS; part++)
		chains[part % 2] = hash_add(chains[part % 2], key->parts[part]);
	return hash_add(hash_add(chains[0], (uint64_t)band << 32 | (uint64_t)key->cpu << 16 |
						    (uint64_t)key->type << 8 | key->flags),
			chains[1]);
}

/* Rows are found by probing an array of links. A link is a row's number plus 1, or 0 if unused. */
#define LINKS_PER_ROW 4

/* Waits that find no row are added up by type alone, with mutex waits that never slept apart. */
#define OVERFLOWS (WAIT_TYPES + 1)
#define OVERFLOW_MUTEX_SPIN WAIT_TYPES

struct overflow {
	struct tally tally;
	uint64_t max_at;
	uint32_t bins[BINS];
	uint8_t flags; /* WAIT_SAMPLED, if any of its waits has that */
};

/* The rows and links themselves are in maps of their own, since their number is an option. */
struct row_table {
	uint32_t first, room; /* its part of the map of rows, which user space assigns */
	uint32_t rows;	      /* in use */
	uint32_t overflowed;
	struct overflow overflows[OVERFLOWS];
} CACHE_ALIGNED;

#endif
