// SPDX-License-Identifier: MIT
#include "model/record/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "model/data/sample_queue.h"
#include "model/record/folder_writer.h"

/* The queue is full at this many intervals or keys. Further intervals are then merged. */
#define BACKLOG_MAX 64
#define BACKLOG_KEYS_MAX 262144

/* Merging bounds the keys but not the names, so the recording fails beyond this many names. */
#define PENDING_NAMES_MAX 1048576

#define TIMEOUT_SECONDS 5

struct recorder {
	char *path; /* NULL for standard output */
	int fd;
	int done_fd, room_fd; /* eventfds: the thread has ended; the queue may have room */
	json_t *header;	      /* NULL until the thread runs */
	pthread_t thread;
	struct sample_queue *queue;
	struct sample *pending; /* intervals that are merged while the queue is full */
	_Atomic size_t queued_keys;
	bool queue_closed;

	struct writer writer;
	struct folder_writer *folder; /* or NULL for a single file */
	atomic_int err;
};

static int create_file(struct recorder *recorder)
{
	recorder->fd = open(recorder->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	return recorder->fd < 0 ? -errno : 0;
}

static int start_output(struct recorder *recorder)
{
	if (recorder->folder)
		return folder_writer_start(recorder->folder, &recorder->writer, recorder->header);
	if (recorder->fd < 0 && create_file(recorder))
		return -errno;
	return writer_start(&recorder->writer, recorder->fd, recorder->header);
}

static int write_samples(struct recorder *recorder)
{
	struct pollfd ready = { sample_queue_fd(recorder->queue), POLLIN, 0 };
	struct folder_writer *folder = recorder->folder;
	struct writer *writer = &recorder->writer;
	struct error unused;
	int err = 0;

	while (!err && !sample_queue_ended(recorder->queue, &unused)) {
		struct sample *sample = sample_queue_receive(recorder->queue);

		if (sample) {
			err = folder ? folder_writer_add(folder, sample) :
				       writer_add(writer, sample);
			recorder->queued_keys -= sample->entries.count;
			sample_free(sample);
			eventfd_write(recorder->room_fd, 1);
		} else if (!(err = folder ? folder_writer_sync(folder) : writer_sync(writer))) {
			poll(&ready, 1, -1);
		}
	}
	return err ?: folder ? folder_writer_end(folder) : writer_end(writer);
}

static void *recorder_thread(void *context)
{
	struct recorder *recorder = context;

	recorder->err = start_output(recorder) ?: write_samples(recorder);
	eventfd_write(recorder->done_fd, 1);
	eventfd_write(recorder->room_fd, 1);
	return NULL;
}

static int set_error(const char *path, int err, struct error *error)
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
	if (recorder->folder)
		folder_writer_free(recorder->folder);
	free(recorder->folder);
	writer_free(&recorder->writer);
	sample_free(recorder->pending);
	sample_queue_free(recorder->queue);
	json_decref(recorder->header);
	close(recorder->done_fd);
	close(recorder->room_fd);
	free(recorder->path);
	free(recorder);
}

/* Sets errno if it fails. */
static struct recorder *allocate(const char *path)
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

/* Returns @recorder through @out, or destroys it and sets @error if @err is a failure. */
static int finish_opening(struct recorder **out, struct recorder *recorder, const char *path,
			  int err, struct error *error)
{
	*out = err ? NULL : recorder;
	if (err && recorder)
		destroy(recorder);
	return err ? set_error(path, err, error) : 0;
}

int recorder_open(struct recorder **opened, const char *path, struct error *error)
{
	const char *file = strcmp(path, "-") != 0 ? path : NULL;
	struct recorder *recorder = allocate(file);
	int err = recorder ? 0 : -errno;

	if (!err && file)
		err = create_file(recorder);
	return finish_opening(opened, recorder, file, err, error);
}

int recorder_open_folder(struct recorder **opened, const char *path,
			 const struct folder_config *config, struct error *error)
{
	struct recorder *recorder = allocate(path);
	int err = recorder ? 0 : -errno;

	if (!err) {
		recorder->folder = malloc(sizeof(*recorder->folder));
		err = recorder->folder ?
			      folder_writer_open(recorder->folder, recorder->path, config) :
			      -ENOMEM;
	}
	if (finish_opening(opened, recorder, path, err, error) == -EBUSY)
		error_set(error, err,
			  "another locktop is recording to %s; stop it, or choose another folder",
			  path);
	return err;
}

char *recorder_take_news(struct recorder *recorder)
{
	return recorder->folder ? atomic_exchange(&recorder->folder->news, NULL) : NULL;
}

static int start_thread(struct recorder *recorder, const struct store *store)
{
	int err;

	recorder->header = encoder_make_header(&store->machine);
	if (!recorder->header)
		return -ENOMEM;
	err = pthread_create(&recorder->thread, NULL, recorder_thread, recorder);
	if (err) {
		json_decref(recorder->header);
		recorder->header = NULL;
	}
	return -err;
}

int recorder_start(struct recorder *recorder, const struct store *store, struct error *error)
{
	int err = start_thread(recorder, store);

	return err ? set_error(recorder->path, err, error) : 0;
}

static bool has_room(const struct recorder *recorder)
{
	return sample_queue_backlog(recorder->queue) < BACKLOG_MAX &&
	       recorder->queued_keys < BACKLOG_KEYS_MAX;
}

int recorder_room_fd(struct recorder *recorder)
{
	eventfd_t written;

	/* Clear the eventfd before the check, so that no wakeup is lost. */
	eventfd_read(recorder->room_fd, &written);
	return recorder->err || has_room(recorder) ? -1 : recorder->room_fd;
}

static int add_pending(struct recorder *recorder, const struct store *store,
		       const struct interval *interval)
{
	recorder->pending = recorder->pending ?: sample_new();
	return recorder->pending ? store_copy_interval(store, interval, recorder->pending) :
				   -ENOMEM;
}

static int send_pending(struct recorder *recorder)
{
	struct sample *sample = recorder->pending;

	recorder->pending = NULL;
	recorder->queued_keys += sample->entries.count;
	return sample_queue_send(recorder->queue, sample);
}

int recorder_add(struct recorder *recorder, const struct store *store, struct error *error)
{
	int err = recorder->err ?: add_pending(recorder, store, store_newest(store));

	if (!err && has_room(recorder))
		err = send_pending(recorder);
	else if (!err && recorder->pending->names.names.count > PENDING_NAMES_MAX)
		return error_set(error, -ENOBUFS,
				 "%s has fallen too far behind, so the recording is cut off",
				 recorder->path ?: "standard output");
	return err ? set_error(recorder->path, err, error) : 0;
}

/* Sends what is pending, with any names that came after the last interval, and closes the queue. */
static int send_rest(struct recorder *recorder, const struct store *store)
{
	int err;

	recorder->pending = recorder->pending ?: sample_new();
	err = recorder->pending ?
		      store_copy_updates(store, recorder->pending) ?: send_pending(recorder) :
		      -ENOMEM;
	sample_queue_close(recorder->queue, NULL);
	recorder->queue_closed = true;
	return err;
}

int recorder_save(struct recorder **saving, const char *path, const struct store *store,
		  struct error *error)
{
	struct recorder *recorder = allocate(path);
	int err = recorder ? 0 : -errno;

	array_for_each(interval, &store->intervals)
		err = err ?: add_pending(recorder, store, interval) ?: send_pending(recorder);
	err = err ?: send_rest(recorder, store) ?: start_thread(recorder, store);
	return finish_opening(saving, recorder, path, err, error);
}

int recorder_fd(const struct recorder *recorder)
{
	return recorder->done_fd;
}

/* Joins the thread. Returns false if it wrote nothing for TIMEOUT_SECONDS. */
static bool join_thread(struct recorder *recorder)
{
	struct pollfd done = { recorder->done_fd, POLLIN, 0 };
	uint64_t writes;

	do {
		writes = recorder->writer.writes;
		if (poll(&done, 1, TIMEOUT_SECONDS * 1000) > 0)
			return !pthread_join(recorder->thread, NULL);
	} while (writes != recorder->writer.writes);
	return false;
}

int recorder_close(struct recorder *recorder, const struct store *store, struct error *error)
{
	int err;

	if (!recorder)
		return 0;
	err = recorder->header && !recorder->queue_closed ? send_rest(recorder, store) : 0;
	/* A stuck thread still uses the recorder, so it must not be freed. */
	if (recorder->header && !join_thread(recorder))
		return error_set(error, -ETIMEDOUT,
				 "%s has taken nothing for %d s, so the recording is cut off",
				 recorder->path ?: "standard output", TIMEOUT_SECONDS);
	err = recorder->err ?: err;
	if (err)
		set_error(recorder->path, err, error);
	destroy(recorder);
	return err;
}
