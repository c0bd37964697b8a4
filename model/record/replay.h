/* SPDX-License-Identifier: MIT */
/*
 * Reads a recording and sends its samples to a queue, as fast as the queue's receiver takes them or
 * as a pipe delivers them. The reading runs on its own threads; the main thread makes all these
 * calls.
 */
#ifndef LOCKTOP_MODEL_RECORD_REPLAY_H
#define LOCKTOP_MODEL_RECORD_REPLAY_H

#include "model/data/machine.h"
#include "model/data/sample_queue.h"

struct replay;

/* The options -d, --duration and -n. A value of 0 has no effect. */
struct replay_pace {
	uint64_t delay;	     /* recorded intervals are merged until they are about this long */
	uint64_t duration;   /* stop after this much recorded time */
	uint64_t iterations; /* stop after this many samples */
};

/*
 * Reads the header into @machine. "-" is standard input. This can block on a pipe, so call it
 * before signals are blocked. It starts no thread. Call replay_free() even after a failure.
 */
int replay_open(struct replay **opened, const char *path, struct machine *machine,
		struct error *error);

/* Starts sending samples. At the end @queue is closed, with an error if the file is damaged. */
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

#endif
