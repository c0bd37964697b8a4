// SPDX-License-Identifier: MIT
#include "tui/run/printer.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/base/array.h"
#include "model/base/clock.h"
#include "model/base/io.h"
#include "tui/run/signals.h"

#define QUEUE_BYTES_MAX (64U << 10)
#define THREAD_STACK_BYTES (256U << 10)

/* How long a file may accept no bytes after an urgent signal. A busy disk gets longer. */
#define STREAM_TIMEOUT (2 * SECOND)
#define DISK_TIMEOUT (5 * SECOND)

/* A message is given this long to appear, so that it precedes what a command prints next. */
#define MESSAGE_TIMEOUT (100 * MILLISECOND)

struct queue {
	int fd, emptied_fd;
	struct stat file;
	pthread_mutex_t lock;
	pthread_cond_t not_empty;
	ARRAY(char) bytes;
	_Atomic size_t backlog;	      /* how many of the last bytes are still unwritten */
	_Atomic uint64_t progress_at; /* when a write last ended, or the backlog began */
	atomic_int err;
};

static struct queue output = { .emptied_fd = -1 }, standard_error;
static struct queue *messages = &standard_error;
static uint64_t interrupted_at = UINT64_MAX; /* when an urgent signal came during a flush */

static void *write_queue(void *context)
{
	struct queue *queue = context;
	char chunk[PIPE_BUF];

	pthread_setname_np(pthread_self(), "locktop-print");
	pthread_mutex_lock(&queue->lock);
	for (;;) {
		size_t size;
		int err;

		while (!queue->backlog)
			pthread_cond_wait(&queue->not_empty, &queue->lock);
		size = MIN(queue->backlog, sizeof(chunk));
		memcpy(chunk, queue->bytes.items + queue->bytes.count - queue->backlog, size);
		pthread_mutex_unlock(&queue->lock);
		err = io_write_all(queue->fd, chunk, size, NULL);
		pthread_mutex_lock(&queue->lock);
		if (err)
			queue->err = err;
		queue->backlog -= err ? queue->backlog : size;
		queue->progress_at = clock_now();
		if (!queue->backlog)
			eventfd_write(queue->emptied_fd, 1);
	}
	return NULL;
}

static int start_queue(struct queue *queue, int fd)
{
	pthread_attr_t attributes;
	pthread_t thread;
	int err;

	queue->fd = fd;
	queue->emptied_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (queue->emptied_fd < 0 || fstat(fd, &queue->file))
		return -errno;
	pthread_mutex_init(&queue->lock, NULL);
	pthread_cond_init(&queue->not_empty, NULL);
	pthread_attr_init(&attributes);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
	err = pthread_create(&thread, &attributes, write_queue, queue);
	pthread_attr_destroy(&attributes);
	return -err;
}

static int enqueue(struct queue *queue, const char *bytes, size_t size)
{
	size_t written;
	int err;

	pthread_mutex_lock(&queue->lock);
	written = queue->bytes.count - queue->backlog;
	if (written > queue->backlog)
		array_remove(&queue->bytes, 0, written);
	err = array_reserve(&queue->bytes, size);
	if (!err && size && !queue->err) {
		memcpy(queue->bytes.items + queue->bytes.count, bytes, size);
		queue->bytes.count += size;
		if (!queue->backlog)
			queue->progress_at = clock_now();
		queue->backlog += size;
		pthread_cond_signal(&queue->not_empty);
	}
	pthread_mutex_unlock(&queue->lock);
	return err;
}

/* Returns once the queue has emptied, @other_fd is readable, or @deadline has passed. */
static void wait_until_empty(struct queue *queue, int other_fd, uint64_t deadline)
{
	struct pollfd fds[] = { { queue->emptied_fd, POLLIN, 0 }, { other_fd, POLLIN, 0 } };
	eventfd_t count;

	eventfd_read(queue->emptied_fd, &count);
	if (queue->backlog)
		poll(fds, ARRAY_SIZE(fds), clock_timeout(deadline));
	/* Signal the event again, since the read above may have taken it from printer_fd(). */
	if (!queue->backlog)
		eventfd_write(queue->emptied_fd, 1);
}

static ssize_t add_message(void *unused __attribute__((unused)), const char *text, size_t size)
{
	/* Messages in the output's queue need no limit: reports stop while that queue is full. */
	if (messages == &output || messages->backlog < QUEUE_BYTES_MAX)
		enqueue(messages, text, size);
	wait_until_empty(messages, -1, messages->progress_at + MESSAGE_TIMEOUT);
	return (ssize_t)size;
}

static bool is_output(int fd)
{
	struct stat file;

	return !fstat(fd, &file) && file.st_dev == output.file.st_dev &&
	       file.st_ino == output.file.st_ino;
}

int printer_start(int fd, struct error *error)
{
	int err = fd < 0 ? 0 : start_queue(&output, fd);
	FILE *stream;

	if (!err && fd == STDOUT_FILENO && is_output(STDERR_FILENO))
		messages = &output;
	else if (!err)
		err = start_queue(messages, STDERR_FILENO);
	stream = err ? NULL :
		       fopencookie(NULL, "w", (cookie_io_functions_t){ .write = add_message });
	if (!stream)
		return error_system(error, err ?: -ENOMEM, "cannot start printing");
	setbuf(stream, NULL);
	stderr = stream;
	return 0;
}

int printer_add(const char *bytes, size_t size)
{
	return enqueue(&output, bytes, size);
}

bool printer_is_idle(void)
{
	return !output.backlog;
}

bool printer_is_full(void)
{
	return output.backlog >= QUEUE_BYTES_MAX;
}

int printer_fd(void)
{
	return output.emptied_fd;
}

int printer_error(void)
{
	eventfd_t count;

	if (output.emptied_fd >= 0)
		eventfd_read(output.emptied_fd, &count);
	return output.err;
}

static int flush(struct queue *queue)
{
	uint64_t timeout = S_ISREG(queue->file.st_mode) ? DISK_TIMEOUT : STREAM_TIMEOUT;

	while (queue->backlog) {
		uint64_t deadline = UINT64_MAX;
		int signal;

		while ((signal = signals_next()))
			if (signals_asks_to_end(signal) && signals_are_urgent())
				interrupted_at = MIN(interrupted_at, clock_now());
		if (signals_are_urgent())
			deadline = MIN(queue->progress_at, interrupted_at) + timeout;
		if (clock_now() >= deadline)
			return -ETIMEDOUT;
		wait_until_empty(queue, signals_fd(), deadline);
	}
	return queue->err;
}

int printer_flush_output(void)
{
	return flush(&output);
}

void printer_flush_all(void)
{
	flush(&output);
	flush(messages);
}
