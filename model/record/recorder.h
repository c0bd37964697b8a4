/* SPDX-License-Identifier: MIT */
/*
 * Writes a recording. The main thread makes these calls, which only copy the data from the store.
 * The recorder's own thread encodes and writes it, so a slow or stuck disk never blocks the caller.
 */
#ifndef LOCKTOP_MODEL_RECORD_RECORDER_H
#define LOCKTOP_MODEL_RECORD_RECORDER_H

#include "model/base/error.h"
#include "model/record/folder_config.h"
#include "model/store/store.h"

struct recorder;

/* Creates the file, which must not exist. "-" is standard output. It starts no thread. */
int recorder_open(struct recorder **opened, const char *path, struct error *error);

/* The same for a folder of segments, which is created if need be. Only one recorder may use it. */
int recorder_open_folder(struct recorder **opened, const char *path,
			 const struct folder_config *config, struct error *error);

/* Starts the thread, and writes the header at once, since a reader on a pipe waits for it. */
int recorder_start(struct recorder *recorder, const struct store *store, struct error *error);

/*
 * Queues the store's newest interval; call it after each store_add() of an interval. It fails if an
 * earlier write has failed. While the queue is full, intervals are merged.
 */
int recorder_add(struct recorder *recorder, const struct store *store, struct error *error);

/* Returns a sentence on trouble that a folder's recorder has survived, or NULL. Free it. */
char *recorder_take_news(struct recorder *recorder);

/*
 * Lets a replay wait for the output instead of having its intervals merged. Returns -1 if the queue
 * has room, and otherwise a descriptor that becomes readable when the caller should ask again.
 */
int recorder_room_fd(struct recorder *recorder);

/* Starts writing all of @store to a new file. The thread creates the file, so this never blocks. */
int recorder_save(struct recorder **saving, const char *path, const struct store *store,
		  struct error *error);

/* Becomes readable when a save is done or a write has failed; closing then cannot block. */
int recorder_fd(const struct recorder *recorder);

/*
 * Writes the remaining data and frees @recorder, which may be NULL. It fails if any write failed,
 * or if the output accepts nothing for five seconds. A file without an interval is removed.
 */
int recorder_close(struct recorder *recorder, const struct store *store, struct error *error);

#endif
