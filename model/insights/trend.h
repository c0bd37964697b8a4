/* SPDX-License-Identifier: MIT */
/*
 * The trend says what has got better or worse since the baseline. It points into both stores, is
 * valid as long as its comparison, and is used on the main thread. There is nothing to free.
 */
#ifndef LOCKTOP_MODEL_INSIGHTS_TREND_H
#define LOCKTOP_MODEL_INSIGHTS_TREND_H

#include "model/query/comparison.h"

enum direction {
	DIRECTION_UNKNOWN, /* nothing could be compared */
	DIRECTION_SAME,
	DIRECTION_BETTER,
	DIRECTION_WORSE,
	DIRECTION_MIXED,
};

/* A lock, together with all others that have its lasting id. */
struct trend_lock {
	const struct store *store;
	const struct wait_key *key; /* NULL if there is no such lock */
	uint64_t id;
	double rate_before, rate;
};

struct trend {
	const struct comparison *comparison; /* NULL if there is no baseline */
	enum direction direction;
	enum direction classes[WAIT_CLASSES];
	class_set better, worse; /* the classes whose change also matters beside all waiting */
	struct trend_lock most_improved, most_worsened;
	uint64_t end; /* of the window, for the next call */
};

/*
 * @trend must be zeroed, or hold the previous result: if that is of the moment before, what it
 * found stays until it is clearly over. Returns 0 or -ENOMEM.
 */
int trend_find(struct trend *trend, const struct comparison *comparison);

/* Whether a change between two rates is more than chance, such as a row's that deserves colour. */
enum direction trend_between(double rate_before, double rate);

/* The name of a direction in reports, as in "better". */
const char *trend_direction_name(enum direction direction);

#endif
