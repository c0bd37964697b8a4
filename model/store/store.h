/* SPDX-License-Identifier: MIT */
/*
 * Everything that a run has seen, in bounded memory: a history of intervals, each a sample or
 * several merged, over one table of keys and one catalog of names. It belongs to the main thread.
 *
 * The bounds cost detail but never totals. Old intervals merge, and keys give up detail. The newest
 * interval is always its sample as that arrived.
 */
#ifndef LOCKTOP_MODEL_STORE_STORE_H
#define LOCKTOP_MODEL_STORE_STORE_H

#include "model/store/downsample.h"

/* How far back a live run can be stepped through. */
#define STORE_HORIZON (600 * SECOND)

/*
 * A name that nothing uses is kept until both this many samples and this many names have followed
 * it, so a source need not send it again before then.
 */
#define STORE_GRACE_SAMPLES 2
#define STORE_GRACE_NAMES 4096

struct store {
	struct store_limits limits;
	struct machine machine;
	struct name_table names;
	key_array keys;
	struct idmap key_index; /* from wait_key_id() to an index in keys */
	interval_array intervals;
	uint64_t pin; /* the end of an interval whose windows must stay as they are, or 0 */

	/* The rest is private to store.c. */
	struct downsampler downsampler;
	size_t names_after_sweep;
	/* Two epochs of the name table, between which at least STORE_GRACE_NAMES names arrived. */
	uint64_t earlier_mark, mark;
	size_t names_after_mark;
};

void store_init(struct store *store, struct store_limits limits);
void store_free(struct store *store);

/* Takes @sample in and frees it. Selections and tables made earlier are no longer valid. */
int store_add(struct store *store, struct sample *sample);

/* Forgets all waits, but not the names. Selections and tables are no longer valid. */
void store_reset(struct store *store);

/*
 * Adds an interval's waits and their names to @sample, which must end where the interval starts or
 * be new. The newest interval also brings the CPUs, and all names that changed with it.
 */
int store_copy_interval(const struct store *store, const struct interval *interval,
			struct sample *sample);

/* Adds just those CPUs and names to @sample, with any names that have come since. */
int store_copy_updates(const struct store *store, struct sample *sample);

/* The last interval that ends by @time, or else the first. There must be one. */
size_t store_interval_at(const struct store *store, uint64_t time);

/* The store must have an interval. */
static inline struct interval *store_newest(const struct store *store)
{
	return &store->intervals.items[store->intervals.count - 1];
}

#endif
