// SPDX-License-Identifier: MIT
#include "model/record/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "model/data/sample_queue.h"
#include "model/record/writer.h"

/* Intervals, and keys in them, that may wait for the output before further ones are merged. */
#define BACKLOG_MAX 64
#define BACKLOG_KEYS_MAX 262144

/* Merged intervals fold their keys but not their names, so this many of those end the recording. */
#define HELD_NAMES_MAX 1048576

#define TIMEOUT_SECONDS 5

struct recorder {
	char *path; /* NULL for standard output */
	int fd, done_fd, room_fd;
	json_t *machine; /* once the thread runs */
	pthread_t thread;
	struct sample_queue *queue;
	struct sample *held; /* back, while the output is far behind */
	_Atomic size_t waiting_keys;
	bool closed;

	struct writer writer;
	atomic_int err;
};

static int create(struct recorder *recorder)
{
	recorder->fd = open(recorder->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	return recorder->fd < 0 ? -errno : 0;
}

static int write_samples(struct recorder *recorder)
{
	struct pollfd ready = { sample_queue_fd(recorder->queue), POLLIN, 0 };
	struct error unused;
	int err = 0;

	while (!err && !sample_queue_ended(recorder->queue, &unused)) {
		struct sample *sample = sample_queue_receive(recorder->queue);

		if (sample) {
			err = writer_add(&recorder->writer, sample);
			recorder->waiting_keys -= sample->entries.count;
			sample_free(sample);
			eventfd_write(recorder->room_fd, 1);
		} else if (!(err = writer_sync(&recorder->writer))) {
			poll(&ready, 1, -1);
		}
	}
	return err;
}

static void *run(void *context)
{
	struct recorder *recorder = context;
	int err = recorder->fd < 0 ? create(recorder) : 0;

	err = err ?: writer_start(&recorder->writer, recorder->fd, recorder->machine);
	recorder->err = err ?: write_samples(recorder) ?: writer_end(&recorder->writer);
	eventfd_write(recorder->done_fd, 1);
	eventfd_write(recorder->room_fd, 1);
	return NULL;
}

static int fail(const char *path, int err, struct error *error)
{
	if (err == -EEXIST)
		return error_set(error, err, "%s exists, and a recording never replaces a file",
				 path);
	return error_system(error, err, "cannot record to %s", path ?: "standard output");
}

static void destroy(struct recorder *recorder)
{
	if (recorder->path && recorder->fd >= 0) {
		if (!recorder->writer.intervals)
			unlink(recorder->path);
		close(recorder->fd);
	}
	writer_free(&recorder->writer);
	sample_free(recorder->held);
	sample_queue_free(recorder->queue);
	json_decref(recorder->machine);
	close(recorder->done_fd);
	close(recorder->room_fd);
	free(recorder->path);
	free(recorder);
}

/* Sets errno if it fails. */
static struct recorder *make(const char *path)
{
	struct recorder *recorder = calloc(1, sizeof(*recorder));
	int cause;

	if (!recorder)
		return NULL;
	recorder->path = path ? strdup(path) : NULL;
	recorder->fd = path ? -1 : STDOUT_FILENO;
	recorder->done_fd = eventfd(0, EFD_CLOEXEC);
	recorder->room_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	recorder->queue = sample_queue_new();
	if (recorder->done_fd >= 0 && recorder->room_fd >= 0 && recorder->queue &&
	    (recorder->path || !path))
		return recorder;
	cause = errno;
	destroy(recorder);
	errno = cause;
	return NULL;
}

/* Gives the recorder out, unless there was a failure. */
static int deliver(struct recorder **out, struct recorder *recorder, const char *path, int err,
		   struct error *error)
{
	*out = err ? NULL : recorder;
	if (err && recorder)
		destroy(recorder);
	return err ? fail(path, err, error) : 0;
}

int recorder_open(struct recorder **opened, const char *path, struct error *error)
{
	const char *file = strcmp(path, "-") != 0 ? path : NULL;
	struct recorder *recorder = make(file);

	return deliver(opened, recorder, file,
		       !recorder ? -errno :
		       file	 ? create(recorder) :
				   0,
		       error);
}

static int start(struct recorder *recorder, const struct store *store)
{
	int err;

	recorder->machine = encode_machine(&store->machine);
	if (!recorder->machine)
		return -ENOMEM;
	err = pthread_create(&recorder->thread, NULL, run, recorder);
	if (err) {
		json_decref(recorder->machine);
		recorder->machine = NULL;
	}
	return -err;
}

int recorder_start(struct recorder *recorder, const struct store *store, struct error *error)
{
	int err = start(recorder, store);

	return err ? fail(recorder->path, err, error) : 0;
}

static bool has_room(const struct recorder *recorder)
{
	return sample_queue_backlog(recorder->queue) < BACKLOG_MAX &&
	       recorder->waiting_keys < BACKLOG_KEYS_MAX;
}

int recorder_room_fd(struct recorder *recorder)
{
	eventfd_t written;

	/* First, so that room that is made after the check still wakes the caller. */
	eventfd_read(recorder->room_fd, &written);
	return recorder->err || has_room(recorder) ? -1 : recorder->room_fd;
}

static int hold(struct recorder *recorder, const struct store *store,
		const struct interval *interval)
{
	recorder->held = recorder->held ?: sample_new();
	return recorder->held ? store_copy_interval(store, interval, recorder->held) : -ENOMEM;
}

static int send_held(struct recorder *recorder)
{
	struct sample *sample = recorder->held;

	recorder->held = NULL;
	recorder->waiting_keys += sample->entries.count;
	return sample_queue_send(recorder->queue, sample);
}

int recorder_add(struct recorder *recorder, const struct store *store, struct error *error)
{
	int err = recorder->err ?: hold(recorder, store, store_newest(store));

	if (!err && has_room(recorder))
		err = send_held(recorder);
	else if (!err && recorder->held->names.names.count > HELD_NAMES_MAX)
		return error_set(error, -ENOBUFS,
				 "%s has fallen too far behind, so the recording is cut off",
				 recorder->path ?: "standard output");
	return err ? fail(recorder->path, err, error) : 0;
}

/* Names can arrive after the last interval. */
static int send_rest(struct recorder *recorder, const struct store *store)
{
	int err;

	recorder->held = recorder->held ?: sample_new();
	err = recorder->held ? store_copy_updates(store, recorder->held) ?: send_held(recorder) :
			       -ENOMEM;
	sample_queue_close(recorder->queue, NULL);
	recorder->closed = true;
	return err;
}

int recorder_save(struct recorder **saving, const char *path, const struct store *store,
		  struct error *error)
{
	struct recorder *recorder = make(path);
	int err = recorder ? 0 : -errno;

	array_for_each(interval, &store->intervals)
		err = err ?: hold(recorder, store, interval) ?: send_held(recorder);
	err = err ?: send_rest(recorder, store) ?: start(recorder, store);
	return deliver(saving, recorder, path, err, error);
}

int recorder_fd(const struct recorder *recorder)
{
	return recorder->done_fd;
}

static bool await_thread(struct recorder *recorder)
{
	struct pollfd done = { recorder->done_fd, POLLIN, 0 };
	uint64_t steps;

	do {
		steps = recorder->writer.steps;
		if (poll(&done, 1, TIMEOUT_SECONDS * 1000) > 0)
			return !pthread_join(recorder->thread, NULL);
	} while (steps != recorder->writer.steps);
	return false;
}

int recorder_close(struct recorder *recorder, const struct store *store, struct error *error)
{
	int err;

	if (!recorder)
		return 0;
	err = recorder->machine && !recorder->closed ? send_rest(recorder, store) : 0;
	/* A thread that is stuck still uses the recorder, which therefore stays. */
	if (recorder->machine && !await_thread(recorder))
		return error_set(error, -ETIMEDOUT,
				 "%s has taken nothing for %d s, so the recording is cut off",
				 recorder->path ?: "standard output", TIMEOUT_SECONDS);
	err = recorder->err ?: err;
	if (err)
		fail(recorder->path, err, error);
	destroy(recorder);
	return err;
}
