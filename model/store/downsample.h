/* SPDX-License-Identifier: MIT */
/*
 * Keeps a store's intervals within its limits by merging them. Private to the store.
 */
#ifndef LOCKTOP_MODEL_STORE_DOWNSAMPLE_H
#define LOCKTOP_MODEL_STORE_DOWNSAMPLE_H

#include "model/store/store.h"

int downsample_trim(struct store *store);
void downsample_clear(struct store *store);

/* What an interval holds besides cells, all of which counts against the limit on those. */
static inline size_t history_extras(const struct interval *interval)
{
	return interval->open.count + interval->usage.count + interval->hot.count;
}

/* Adds @from to @into and empties it. */
int downsample_merge_cell(struct cell *into, struct cell *from);

#endif
