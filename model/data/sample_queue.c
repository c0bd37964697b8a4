// SPDX-License-Identifier: MIT
#include "model/data/sample_queue.h"

#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct channel {
	pthread_mutex_t lock;
	pthread_cond_t room;
	ARRAY(struct sample *) samples;
	size_t received; /* of the samples above */
	bool closed;
	struct error reason;
	int fd;
};

struct channel *channel_new(void)
{
	struct channel *channel = calloc(1, sizeof(*channel));

	if (!channel)
		return NULL;
	channel->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (channel->fd < 0) {
		free(channel);
		return NULL;
	}
	pthread_mutex_init(&channel->lock, NULL);
	pthread_cond_init(&channel->room, NULL);
	return channel;
}

void channel_free(struct channel *channel)
{
	if (!channel)
		return;
	while (channel->received < channel->samples.count)
		sample_free(channel->samples.items[channel->received++]);
	array_free(&channel->samples);
	pthread_cond_destroy(&channel->room);
	pthread_mutex_destroy(&channel->lock);
	close(channel->fd);
	free(channel);
}

int channel_fd(const struct channel *channel)
{
	return channel->fd;
}

int channel_send(struct channel *channel, struct sample *sample)
{
	int err;

	pthread_mutex_lock(&channel->lock);
	err = array_push(&channel->samples, sample);
	if (err)
		sample_free(sample);
	else
		eventfd_write(channel->fd, 1);
	pthread_mutex_unlock(&channel->lock);
	return err;
}

size_t channel_backlog(struct channel *channel)
{
	size_t backlog;

	pthread_mutex_lock(&channel->lock);
	backlog = channel->samples.count - channel->received;
	pthread_mutex_unlock(&channel->lock);
	return backlog;
}

void channel_await_room(struct channel *channel, size_t backlog)
{
	pthread_mutex_lock(&channel->lock);
	while (!channel->closed && channel->samples.count - channel->received >= backlog)
		pthread_cond_wait(&channel->room, &channel->lock);
	pthread_mutex_unlock(&channel->lock);
}

void channel_close(struct channel *channel, const struct error *reason)
{
	pthread_mutex_lock(&channel->lock);
	channel->closed = true;
	pthread_cond_broadcast(&channel->room);
	if (reason)
		channel->reason = *reason;
	eventfd_write(channel->fd, 1);
	pthread_mutex_unlock(&channel->lock);
}

struct sample *channel_receive(struct channel *channel)
{
	struct sample *sample = NULL;
	eventfd_t sent;

	pthread_mutex_lock(&channel->lock);
	if (channel->received < channel->samples.count) {
		sample = channel->samples.items[channel->received++];
		pthread_cond_signal(&channel->room);
		if (channel->received * 2 >= channel->samples.count) {
			array_remove(&channel->samples, 0, channel->received);
			channel->received = 0;
		}
	}
	if (!channel->samples.count && !channel->closed)
		eventfd_read(channel->fd, &sent);
	pthread_mutex_unlock(&channel->lock);
	return sample;
}

bool channel_ended(struct channel *channel, struct error *reason)
{
	bool ended;

	pthread_mutex_lock(&channel->lock);
	ended = channel->closed && !channel->samples.count;
	if (ended)
		*reason = channel->reason;
	pthread_mutex_unlock(&channel->lock);
	return ended;
}
