/* SPDX-License-Identifier: MIT */
/*
 * Reads a recording and sends its samples to a queue, as fast as the queue's receiver takes them or
 * as a pipe delivers them. The reading runs on its own threads; the main thread makes all these
 * calls.
 */
#ifndef LOCKTOP_MODEL_RECORD_REPLAY_H
#define LOCKTOP_MODEL_RECORD_REPLAY_H

#include <sys/stat.h>

#include "model/data/machine.h"
#include "model/record/pacer.h"
#include "model/record/span.h"

struct replay;

/* Chooses the @range to replay from what the recording has. That is NULL for a pipe. */
struct replay_chooser {
	int (*choose)(void *context, const struct span *recorded, struct span *range,
		      struct error *error);
	void *context;
};

/*
 * Opens a file, a folder of segments, or "-" for standard input, and describes its @machine. This
 * can block on a pipe. It starts no thread. It fails with -EIO, -ENOMEM or the error of @chooser,
 * which is NULL to replay everything. Call replay_free() even after a failure.
 */
int replay_open_part(struct replay **opened, const char *path, const struct replay_chooser *chooser,
		     struct machine *machine, struct error *error);

static inline int replay_open(struct replay **opened, const char *path, struct machine *machine,
			      struct error *error)
{
	return replay_open_part(opened, path, NULL, machine, error);
}

/*
 * Starts sending samples. At the end @queue is closed, with an error if the file is damaged or the
 * range is empty. A damaged segment in a folder only gets a note.
 */
int replay_start(struct replay *replay, struct replay_pace pace, struct sample_queue *queue,
		 struct error *error);

/* Returns the percentage that has been read, or -1 for a pipe, whose samples may be live. */
int replay_progress(const struct replay *replay);

/* After the queue has ended, returns a warning if the replay was incomplete, or else NULL. */
const char *replay_warning(const struct replay *replay);

/* Asks the threads to stop reading and close the queue. It does not wait for them. */
void replay_finish(struct replay *replay);

/* Returns false if the thread is stuck and may still use the queue. @replay may be NULL. */
bool replay_free(struct replay *replay);

/* Whether @file is the recording at @path, or one of the segments in the folder at @path. */
bool replay_includes(const char *path, const struct stat *file);

#endif
