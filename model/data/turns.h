/* SPDX-License-Identifier: MIT */
/*
 * A turn is the time from one waiter getting a lock until the next does, which had been queued all
 * along. It bounds the hold time from above. These are plain values in a sample or an interval.
 */
#ifndef LOCKTOP_MODEL_DATA_TURNS_H
#define LOCKTOP_MODEL_DATA_TURNS_H

#include <stdint.h>

#include "model/base/array.h"

/* The most locks with turns in an interval. Those with the least time are left out. */
#define LOCK_TURNS_MAX 1024

struct turns {
	uint64_t lock;
	uint64_t count, time;
};

typedef ARRAY(struct turns) lock_turns;

/* Adds up the turns of each lock, so @from may have repeats. */
int lock_turns_merge(lock_turns *into, const lock_turns *from);

#endif
