/* SPDX-License-Identifier: MIT */
/*
 * Everything that a run has seen, in bounded memory: a history of intervals over one table of keys
 * and one table of names. The store owns all of it, and only the main thread uses it.
 *
 * Staying within the bounds loses detail but never changes a total: old intervals merge, and small
 * keys lose detail. The newest interval is never merged.
 */
#ifndef LOCKTOP_MODEL_STORE_STORE_H
#define LOCKTOP_MODEL_STORE_STORE_H

#include "model/store/downsample.h"

/* How far back a live run can be stepped through. */
#define STORE_HORIZON (600 * SECOND)

/*
 * An unused name is kept until this many samples and this many other names have arrived after it.
 * Until then, the sender of samples need not repeat the name.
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
	/* For each key, the index in the name table at which its lock was last found. */
	ARRAY(uint32_t) lock_name_cache;
	size_t names_after_sweep;
	/* Two epochs of the name table, between which at least STORE_GRACE_NAMES names arrived. */
	uint64_t earlier_mark, mark;
	size_t names_after_mark;
};

void store_init(struct store *store, struct store_limits limits);
void store_free(struct store *store);

/* Adds @sample and frees it. This invalidates all selections and tables. */
int store_add(struct store *store, struct sample *sample);

/* Forgets all waits, but not the names. Selections and tables are no longer valid. */
void store_reset(struct store *store);

/*
 * Adds an interval's waits and their names to @sample, which must be new or end where the interval
 * starts. For the newest interval, this also calls store_copy_updates().
 */
int store_copy_interval(const struct store *store, const struct interval *interval,
			struct sample *sample);

/* Adds the CPUs, the notes and the recently changed names to @sample. */
int store_copy_updates(const struct store *store, struct sample *sample);

/* The index of the last interval that ends by @time, or else 0. An interval must exist. */
size_t store_interval_at(const struct store *store, uint64_t time);

/* The name of @key's lock, or NULL. It is cached for the store's own keys, as locks are many. */
const struct name *store_lock_name(const struct store *store, const struct wait_key *key);

/* The store must have an interval. */
static inline struct interval *store_newest(const struct store *store)
{
	return &store->intervals.items[store->intervals.count - 1];
}

#endif
