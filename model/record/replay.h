/* SPDX-License-Identifier: MIT */
/*
 * A recording as a source of samples. Threads of its own read it, as fast as the samples are
 * received or as a pipe brings them. The main thread makes all these calls.
 */
#ifndef LOCKTOP_MODEL_RECORD_REPLAY_H
#define LOCKTOP_MODEL_RECORD_REPLAY_H

#include "model/data/machine.h"
#include "model/data/sample_queue.h"

struct replay;

/* Each may be 0. */
struct replay_pace {
	uint64_t delay; /* recorded intervals are joined until they are about this long */
	uint64_t duration, iterations;
};

/*
 * Reads the first line into @machine. "-" is standard input. It waits for a pipe's writer and
 * starts no thread, so call it before signals are blocked. Free the replay also after a failure.
 */
int replay_open(struct replay **opened, const char *path, struct machine *machine,
		struct error *error);

/* Sends the samples, and then closes the channel: with a reason, if the file is damaged. */
int replay_start(struct replay *replay, struct replay_pace pace, struct sample_queue *queue,
		 struct error *error);

/* How much has been read, from 0 to 100, or -1 for a pipe, whose samples may be live. */
int replay_progress(const struct replay *replay);

/* Once the channel has ended: a sentence if the recording or its reading was cut off, or NULL. */
const char *replay_warning(const struct replay *replay);

/* Stops reading, and has the channel closed. It does not wait. */
void replay_finish(struct replay *replay);

/* Returns false if the thread is stuck, and so may still use the channel. @replay may be NULL. */
bool replay_free(struct replay *replay);

#endif
