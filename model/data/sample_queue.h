/* SPDX-License-Identifier: MIT */
/*
 * The queue that passes samples to the main thread or the recorder's. Any thread may send, and one
 * receives. The queue owns the samples that are in it.
 */
#ifndef LOCKTOP_MODEL_DATA_SAMPLE_QUEUE_H
#define LOCKTOP_MODEL_DATA_SAMPLE_QUEUE_H

#include <stdbool.h>
#include <stddef.h>

#include "model/base/error.h"
#include "model/data/sample.h"

struct sample_queue;

struct sample_queue *sample_queue_new(void);
void sample_queue_free(struct sample_queue *queue);

/* Polls as readable while there is a sample to receive, or the queue is closed. */
int sample_queue_fd(const struct sample_queue *queue);

/* Takes ownership of @sample, even on failure. */
int sample_queue_send(struct sample_queue *queue, struct sample *sample);

/* Samples not yet received. Senders hold back while the receiver is stalled. */
size_t sample_queue_backlog(struct sample_queue *queue);

/* Waits until fewer than @backlog samples are left to receive, or the queue is closed. */
void sample_queue_await_room(struct sample_queue *queue, size_t backlog);

/* Says that no more intervals will come, with a @reason unless that is the normal end. */
void sample_queue_close(struct sample_queue *queue, const struct error *reason);

/* The oldest sample, which the caller then owns, or NULL. It does not wait. */
struct sample *sample_queue_receive(struct sample_queue *queue);

/* Whether the queue is closed and empty. If so, @reason is set, to "" after a normal end. */
bool sample_queue_ended(struct sample_queue *queue, struct error *reason);

#endif
