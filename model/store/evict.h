/* SPDX-License-Identifier: MIT */
/*
 * Keeps a store's keys within its limit. Private to the store.
 */
#ifndef LOCKTOP_MODEL_STORE_EVICT_H
#define LOCKTOP_MODEL_STORE_EVICT_H

#include "model/store/store.h"

/* If the keys of @sample do not fit, the store's give up detail until they do, with room to spare.
 */
int evict_make_room(struct store *store, const struct sample *sample);

#endif
