/* SPDX-License-Identifier: MIT */
/*
 * Keeps a store's slices within its limits by merging them. Private to the store.
 */
#ifndef LOCKTOP_MODEL_STORE_DOWNSAMPLE_H
#define LOCKTOP_MODEL_STORE_DOWNSAMPLE_H

#include "model/store/store.h"

int history_trim(struct store *store);
void history_clear(struct store *store);

/* What a slice holds besides cells, all of which counts against the limit on those. */
static inline size_t history_extras(const struct slice *slice)
{
	return slice->open.count + slice->usage.count + slice->hot.count;
}

/* Adds @from to @into and empties it. */
int history_merge_cell(struct cell *into, struct cell *from);

#endif
