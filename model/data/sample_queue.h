/* SPDX-License-Identifier: MIT */
/*
 * The queue through which samples reach the main thread. Any thread may send; one receives.
 */
#ifndef LOCKTOP_MODEL_DATA_SAMPLE_QUEUE_H
#define LOCKTOP_MODEL_DATA_SAMPLE_QUEUE_H

#include <stdbool.h>
#include <stddef.h>

#include "model/base/error.h"
#include "model/data/sample.h"

struct channel;

struct channel *channel_new(void);
void channel_free(struct channel *channel);

/* Polls as readable while there is a sample to receive, or the channel is closed. */
int channel_fd(const struct channel *channel);

/* Takes @sample over, also when it fails. */
int channel_send(struct channel *channel, struct sample *sample);

/* Samples not yet received. Senders hold back while the receiver is stalled. */
size_t channel_backlog(struct channel *channel);

/* Waits until fewer than @backlog samples are left to receive, or the channel is closed. */
void channel_await_room(struct channel *channel, size_t backlog);

/* Says that no more intervals will come, with a @reason unless that is the normal end. */
void channel_close(struct channel *channel, const struct error *reason);

/* The oldest sample, which the caller then owns, or NULL. It does not wait. */
struct sample *channel_receive(struct channel *channel);

/* Whether the channel is closed and empty. If so, @reason is set, to "" after a normal end. */
bool channel_ended(struct channel *channel, struct error *reason);

#endif
