/* SPDX-License-Identifier: MIT */
/*
 * Keeps a store's keys within its limit. Private to the store.
 */
#ifndef LOCKTOP_MODEL_FOLD_H
#define LOCKTOP_MODEL_FOLD_H

#include "model/store.h"

/* Folds the keys with the least waiting, until a quarter of the limit is free again. */
int fold_smallest(struct store *store);

#endif
