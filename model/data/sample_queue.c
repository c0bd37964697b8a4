// SPDX-License-Identifier: MIT
#include "model/data/sample_queue.h"

#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct sample_queue {
	pthread_mutex_t lock;
	pthread_cond_t room;
	ARRAY(struct sample *) samples;
	bool closed;
	struct error reason;
	int fd;
};

struct sample_queue *sample_queue_new(void)
{
	struct sample_queue *queue = calloc(1, sizeof(*queue));

	if (!queue)
		return NULL;
	queue->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (queue->fd < 0) {
		free(queue);
		return NULL;
	}
	pthread_mutex_init(&queue->lock, NULL);
	pthread_cond_init(&queue->room, NULL);
	return queue;
}

void sample_queue_free(struct sample_queue *queue)
{
	if (!queue)
		return;
	array_for_each(sample, &queue->samples)
		sample_free(*sample);
	array_free(&queue->samples);
	pthread_cond_destroy(&queue->room);
	pthread_mutex_destroy(&queue->lock);
	close(queue->fd);
	free(queue);
}

int sample_queue_fd(const struct sample_queue *queue)
{
	return queue->fd;
}

int sample_queue_send(struct sample_queue *queue, struct sample *sample)
{
	int err;

	pthread_mutex_lock(&queue->lock);
	err = array_push(&queue->samples, sample);
	if (err)
		sample_free(sample);
	else
		eventfd_write(queue->fd, 1);
	pthread_mutex_unlock(&queue->lock);
	return err;
}

size_t sample_queue_backlog(struct sample_queue *queue)
{
	size_t backlog;

	pthread_mutex_lock(&queue->lock);
	backlog = queue->samples.count;
	pthread_mutex_unlock(&queue->lock);
	return backlog;
}

void sample_queue_await_room(struct sample_queue *queue, size_t backlog)
{
	pthread_mutex_lock(&queue->lock);
	while (!queue->closed && queue->samples.count >= backlog)
		pthread_cond_wait(&queue->room, &queue->lock);
	pthread_mutex_unlock(&queue->lock);
}

void sample_queue_close(struct sample_queue *queue, const struct error *reason)
{
	pthread_mutex_lock(&queue->lock);
	queue->closed = true;
	pthread_cond_broadcast(&queue->room);
	if (reason)
		queue->reason = *reason;
	eventfd_write(queue->fd, 1);
	pthread_mutex_unlock(&queue->lock);
}

struct sample *sample_queue_receive(struct sample_queue *queue)
{
	struct sample *sample = NULL;
	eventfd_t sent;

	pthread_mutex_lock(&queue->lock);
	if (queue->samples.count) {
		sample = queue->samples.items[0];
		array_remove(&queue->samples, 0, 1);
		pthread_cond_signal(&queue->room);
	}
	if (!queue->samples.count && !queue->closed)
		eventfd_read(queue->fd, &sent);
	pthread_mutex_unlock(&queue->lock);
	return sample;
}

bool sample_queue_ended(struct sample_queue *queue, struct error *reason)
{
	bool ended;

	pthread_mutex_lock(&queue->lock);
	ended = queue->closed && !queue->samples.count;
	if (ended)
		*reason = queue->reason;
	pthread_mutex_unlock(&queue->lock);
	return ended;
}
