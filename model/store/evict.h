/* SPDX-License-Identifier: MIT */
/*
 * Keeps a store's keys within its limit, by dropping detail from those with the least waiting until
 * enough of them are equal. Only store.c calls this.
 */
#ifndef LOCKTOP_MODEL_STORE_EVICT_H
#define LOCKTOP_MODEL_STORE_EVICT_H

#include "model/store/interval.h"

/*
 * Reduces @keys to at most @room, rebuilds @key_index, and merges the entries of @intervals to
 * match. Keys with waits in the newest windows, or in those that end at @pin, are favoured.
 */
int evict_keys(key_array *keys, struct idmap *key_index, interval_array *intervals,
	       struct name_table *names, uint64_t pin, size_t room);

#endif
