/* SPDX-License-Identifier: MIT */
/*
 * Reads a whole recording into a store, on the calling thread's behalf.
 */
#ifndef LOCKTOP_MODEL_RECORD_LOAD_H
#define LOCKTOP_MODEL_RECORD_LOAD_H

#include "model/base/error.h"
#include "model/store/store.h"

/*
 * Initialises and fills @store, which the caller frees even after a failure. @warning is empty
 * unless the recording was incomplete. No thread is left running.
 */
int replay_load(struct store *store, const char *path, struct error *warning, struct error *error);

#endif
