/* SPDX-License-Identifier: MIT */
/*
 * The requests that the reader has accepted and not yet answered, in one list for each process
 * instance. It owns its targets, which never move.
 */
#ifndef LOCKTOP_MODEL_PROGRAMS_READER_QUEUE_H
#define LOCKTOP_MODEL_PROGRAMS_READER_QUEUE_H

#include <sys/queue.h>

#include "model/base/idmap.h"
#include "model/programs/reader_helper.h"

/* Each kind has its own room, so that large requests cannot crowd out small ones. */
#define QUEUE_KIND_BYTES_MAX ((size_t)16 << 20)
#define QUEUE_TARGETS_MAX 8192

struct queued_request {
	STAILQ_ENTRY(queued_request) link;
	uint64_t id;
	size_t size; /* of the payload */
	struct helper_request *message;
};

/* A process instance that has been asked about lately. */
struct target {
	uint64_t instance, space;
	uint32_t pid;
	STAILQ_HEAD(, queued_request) requests;
	TAILQ_ENTRY(target) link; /* while it has requests */
	uint64_t served_at;	  /* its last reply, or the first request after that */

	/* The reader sets these. */
	pid_t helper;	      /* that has its address space, or 0 */
	bool busy;	      /* a helper is working on it */
	int err;	      /* with which all its requests fail */
	unsigned int stalls;  /* helpers in a row that were killed while stuck on it */
	unsigned int crashes; /* helpers that died while working on it */
	uint64_t retry_at;
};

struct reader_queue {
	ARRAY(struct target *) targets;
	struct idmap index;
	TAILQ_HEAD(target_list, target) waiting;
	size_t bytes[READER_KINDS];
	bool refused; /* a request did not fit; the reader clears this */
	uint64_t spaces, swept_at;
};

void reader_queue_init(struct reader_queue *queue);
bool reader_queue_add(struct reader_queue *queue, const struct reader_message *request);

/* Removes the oldest request of @target, and returns a reply to it that has no payload. */
struct reader_message reader_queue_take(struct reader_queue *queue, struct target *target);

/* Forgets the targets that have long had no request. */
void reader_queue_sweep(struct reader_queue *queue, uint64_t now);
void reader_queue_free(struct reader_queue *queue);

#endif
