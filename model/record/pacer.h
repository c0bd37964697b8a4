/* SPDX-License-Identifier: MIT */
/*
 * Sends a replay's samples to its queue, merged and limited as the options say. It waits while the
 * queue is full. One thread uses it at a time.
 */
#ifndef LOCKTOP_MODEL_RECORD_PACER_H
#define LOCKTOP_MODEL_RECORD_PACER_H

#include "model/data/sample_queue.h"

/* The options -d, --duration and -n. A value of 0 has no effect. */
struct replay_pace {
	uint64_t delay;	     /* recorded intervals are merged until they are about this long */
	uint64_t duration;   /* stop after this much recorded time */
	uint64_t iterations; /* stop after this many samples */
};

/* To start, zero the struct and set @pace and @queue. */
struct pacer {
	struct replay_pace pace;
	struct sample_queue *queue;
	struct sample *merged; /* intervals that are not yet as long as the delay */
	uint64_t intervals_taken, intervals_sent, time_taken;
	bool done; /* the pace allows no more */
};

/* Takes ownership of @sample. Both return 0 or -ENOMEM. */
int pacer_add(struct pacer *pacer, struct sample *sample);
int pacer_flush(struct pacer *pacer);

#endif
