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

#include "model/base/clock.h"
#include "model/data/machine.h"
#include "model/data/sample.h"

/* The longest window that does not reach back to the start. */
#define STORE_WINDOW_MAX (60 * SECOND)

/* How far back a live run can be stepped through. */
#define STORE_HORIZON (600 * SECOND)

/*
 * A name that nothing uses is kept until both this many samples and this many names have followed
 * it, so a source need not send it again before then.
 */
#define STORE_GRACE_SAMPLES 2
#define STORE_GRACE_NAMES 4096

struct store_limits {
	size_t keys; /* a sample with more than three quarters of these exceeds the limit */
	size_t cells, intervals;
	/* Slices older than this merge into the first. With 0, all of history coarsens evenly. */
	uint64_t horizon;
};

#define STORE_LIMITS(horizon_ns) \
	((struct store_limits){ SAMPLE_KEYS_MAX, 524288, 8192, horizon_ns })

/* A sample's entry, with the key as a position in the store's table. */
struct cell {
	struct tally tally;
	struct histogram lengths;
	uint64_t max_at;
	uint32_t key;
};

struct interval {
	uint64_t start, end, wall, own_cpu;
	struct losses lost;
	struct tally totals[WAIT_CLASSES];
	ARRAY(struct cell) cells;
	ARRAY(struct open_wait) open; /* at the end */
	usages usage;
	hotspots hot;
};

/* Where in the catalog the names of a key's parts were last found. They may have moved since. */
struct name_hints {
	uint32_t places[KEY_PARTS];
};

struct store {
	struct store_limits limits;
	struct machine machine;
	struct name_table names;
	ARRAY(struct wait_key) keys;
	ARRAY(struct interval) intervals; /* oldest first, without gaps */
	uint64_t pin; /* the end of an interval whose windows must stay as they are, or 0 */

	/* Private to model/store/store.c, model/store/downsample.c and model/store/evict.c. */
	struct idmap key_index;
	size_t cells, names_after_sweep;
	/* Two epochs of the catalog with STORE_GRACE_NAMES between them, and the names since. */
	uint64_t earlier_mark, mark;
	size_t names_after_mark;
	uint64_t resolution; /* neighbouring intervals merge while they are together no longer than
				this */
	ARRAY(struct name_hints) hints; /* for each key */
	ARRAY(uint32_t) cell_of_key;	/* in the interval that starts at indexed_start */
	uint64_t indexed_start;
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

/* The name of one of @key's parts, or NULL. For the store's own keys, it needs no hashing. */
const struct name *store_name(const struct store *store, const struct wait_key *key, size_t part);

/* The last interval that ends by @time, or else the first. There must be one. */
size_t store_interval_at(const struct store *store, uint64_t time);

/* The position of @key in the table, where it is added if new, or IDMAP_NONE without memory. */
uint32_t store_intern(struct store *store, const struct wait_key *key);

/* The store must have an interval. */
static inline struct interval *store_newest(const struct store *store)
{
	return &store->intervals.items[store->intervals.count - 1];
}

#endif
