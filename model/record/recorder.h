/* SPDX-License-Identifier: MIT */
/*
 * Writes a recording. The main thread makes these calls, and only copies what is to be written.
 * A thread of the recorder's own does the rest, so a slow or stuck disk holds nothing up.
 */
#ifndef LOCKTOP_MODEL_RECORD_RECORDER_H
#define LOCKTOP_MODEL_RECORD_RECORDER_H

#include "model/base/error.h"
#include "model/store/store.h"

struct recorder;

/* Creates the file, which must not exist. "-" is standard output. It starts no thread. */
int recorder_open(struct recorder **opened, const char *path, struct error *error);

/* Starts the thread, and writes the first line at once, which a reader at a pipe waits for. */
int recorder_start(struct recorder *recorder, const struct store *store, struct error *error);

/*
 * Writes the store's newest interval; call it after each store_add() of an interval. It fails once
 * writing has failed. While the output falls far behind, intervals are merged.
 */
int recorder_add(struct recorder *recorder, const struct store *store, struct error *error);

/*
 * For a source that can wait. While the next interval would be merged, it returns a descriptor
 * that polls as readable when it is worth asking again, and otherwise -1.
 */
int recorder_room_fd(struct recorder *recorder);

/* Starts writing all that @store holds to a new file. Even creating that does not block. */
int recorder_save(struct recorder **saving, const char *path, const struct store *store,
		  struct error *error);

/* Polls as readable once a save is done or writing has failed. Closing then does not wait. */
int recorder_fd(const struct recorder *recorder);

/*
 * Writes what is left, frees @recorder, which may be NULL, and tells whether all was written. It
 * gives up when the output takes nothing for five seconds. A file without an interval is removed.
 */
int recorder_close(struct recorder *recorder, const struct store *store, struct error *error);

#endif
