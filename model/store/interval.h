/* SPDX-License-Identifier: MIT */
/*
 * An interval is one sample, or several merged ones, as the store keeps it. The store owns its
 * intervals, keeps them within its limits, and uses them on the main thread only.
 */
#ifndef LOCKTOP_MODEL_STORE_INTERVAL_H
#define LOCKTOP_MODEL_STORE_INTERVAL_H

#include "model/base/clock.h"
#include "model/data/sample.h"

/* The longest window that does not reach back to the start of the run. */
#define STORE_WINDOW_MAX (60 * SECOND)

struct store_limits {
	size_t keys;	/* exceeded only by a sample that alone has over three quarters as many */
	size_t entries; /* in all intervals, counted by interval_size() */
	size_t intervals;
	/* Intervals older than this merge into the first. With 0, all intervals merge evenly. */
	uint64_t horizon;
};

#define STORE_LIMITS(horizon_ns) \
	((struct store_limits){ SAMPLE_KEYS_MAX, 524288, 8192, horizon_ns })

/* Like a sample_entry, but half the size, since the key is an index into the store's keys. */
struct interval_entry {
	struct tally tally;
	struct histogram lengths;
	uint64_t max_at;
	uint32_t key;
};

struct interval {
	union {
		struct period period;
		struct {
			PERIOD_MEMBERS;
		};
	};
	struct tally totals[WAIT_CLASSES];
	ARRAY(struct interval_entry) entries;
};

typedef ARRAY(struct interval) interval_array; /* oldest first */
typedef ARRAY(struct wait_key) key_array;

/* The number of items that count against the store's limit on entries. */
static inline size_t interval_size(const struct interval *interval)
{
	return interval->entries.count + period_size(&interval->period);
}

/* The index of the last interval that ends by @time, or else 0. The array must not be empty. */
static inline size_t interval_find(const interval_array *intervals, uint64_t time)
{
	size_t at = intervals->count - 1;

	while (at && intervals->items[at].end > time)
		at--;
	return at;
}

static inline void interval_free(struct interval *interval)
{
	array_for_each(entry, &interval->entries)
		histogram_free(&entry->lengths);
	array_free(&interval->entries);
	period_free(&interval->period);
}

#endif
