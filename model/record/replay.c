// SPDX-License-Identifier: MIT
#include "model/record/replay.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/base/thread.h"
#include "model/record/arena.h"
#include "model/record/decoder.h"
#include "model/record/lines.h"
#include "model/record/parser.h"

/* Reading pauses while the queue has this many samples. */
#define BACKLOG_MAX 4

struct replay {
	const char *name;
	int fd, stop_fd;
	uint64_t size; /* 0 for a pipe */
	_Atomic uint64_t position;
	atomic_bool stopping;	 /* reading stops before the end of the input */
	atomic_bool interrupted; /* replay_finish() stopped it, not the pace or an error */

	pthread_t thread;
	struct sample_queue *queue; /* NULL until the thread runs */
	struct replay_pace pace;
	struct lines lines;
	struct decoder decoder;
	struct sample *merged; /* intervals that are not yet as long as the delay */
	uint64_t samples_sent, time_read;
	struct error failure, warning; /* each is empty if there is none */
};

static ssize_t read_bytes(void *context, void *bytes, size_t size)
{
	struct replay *replay = context;
	ssize_t got;

	do {
		struct pollfd fds[] = { { replay->fd, POLLIN, 0 }, { replay->stop_fd, POLLIN, 0 } };

		poll(fds, ARRAY_SIZE(fds), -1);
		if (replay->stopping)
			return 0;
		got = read(replay->fd, bytes, size);
	} while (got < 0 && (errno == EINTR || errno == EAGAIN));
	if (got < 0)
		return -errno;
	replay->position += (size_t)got;
	return got;
}

static int read_header(struct replay *replay, struct machine *machine, struct error *reason)
{
	const char *line;
	size_t length;
	int found = lines_next(&replay->lines, &line, &length, reason), err;

	if (found == -EFBIG && !replay->lines.zstd)
		return error_set(reason, -EBADMSG, "is not a locktop recording");
	if (!found)
		return error_set(reason, -EBADMSG,
				 replay->lines.zstd ? "is cut off before its first line" :
						      "is empty");
	if (found < 0)
		return found;
	/* jansson reports a lack of memory as bad input, so check whether malloc() set errno. */
	errno = 0;
	err = decoder_read_header(&replay->decoder, machine, line, length, reason);
	return err && errno == ENOMEM ? error_system(reason, -ENOMEM, "cannot be read") : err;
}

int replay_open(struct replay **opened, const char *path, struct machine *machine,
		struct error *error)
{
	struct replay *replay = *opened = calloc(1, sizeof(*replay));
	bool piped = !strcmp(path, "-");
	struct error reason;
	struct stat status;

	if (!replay)
		return error_system(error, -ENOMEM, "cannot open %s", path);
	arena_install();
	replay->name = piped ? "standard input" : path;
	replay->lines.read = read_bytes;
	replay->lines.context = replay;
	replay->stop_fd = eventfd(0, EFD_CLOEXEC);
	replay->fd = piped ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	if (replay->fd < 0 || replay->stop_fd < 0 || fstat(replay->fd, &status))
		return error_set(error, -EIO, "cannot open %s: %s", replay->name,
				 error_cause(-errno));
	if (isatty(replay->fd))
		return error_set(error, -EIO, "%s is a terminal, not a recording", replay->name);
	replay->size = S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
	if (read_header(replay, machine, &reason))
		return error_set(error, -EIO, "%s %s", replay->name, reason.text);
	return 0;
}

static void stop(struct replay *replay)
{
	replay->stopping = true;
	eventfd_write(replay->stop_fd, 1);
}

static int send_merged(struct replay *replay)
{
	struct sample *sample = replay->merged;

	replay->merged = NULL;
	replay->samples_sent++;
	sample_queue_await_room(replay->queue, BACKLOG_MAX);
	return sample_queue_send(replay->queue, sample);
}

/* Merges and frees @sample. Unused names can be dropped, since every sample has all its names. */
static int merge_sample(struct sample *merged, struct sample *sample)
{
	uint64_t folded = merged->lost.detail_in_sample;
	int err = sample_merge(merged, sample);

	sample_free(sample);
	if (merged->lost.detail_in_sample != folded)
		sample_drop_unused_names(merged);
	return err;
}

/*
 * Takes ownership of @sample, and sends or merges it according to the pace. Interval lengths vary
 * slightly, so a time counts as reached at the interval's end that is nearest to it.
 */
static int add_sample(struct replay *replay, struct sample *sample)
{
	const struct replay_pace *pace = &replay->pace;
	uint64_t length = sample->end - sample->start;
	int err = 0;

	replay->time_read += length;
	if (replay->merged)
		err = merge_sample(replay->merged, sample);
	else
		replay->merged = sample;
	if (!err && replay->merged->end - replay->merged->start + length / 2 >= pace->delay)
		err = send_merged(replay);
	if ((pace->duration && replay->time_read + length / 2 >= pace->duration) ||
	    (pace->iterations && replay->samples_sent >= pace->iterations))
		stop(replay);
	return err;
}

static bool visit_line(void *context, const struct parsed_line *line)
{
	struct replay *replay = context;
	struct sample *sample;
	struct error reason;

	if (replay->stopping)
		return false;
	if (!line->out_of_memory && decoder_read_line(&replay->decoder, line, &sample, &reason)) {
		if (line->cut_off)
			return false;
		error_set(&replay->failure, 0, "line %" PRIu64 " of %s %s", line->number,
			  replay->name, reason.text);
	} else if (line->out_of_memory || (sample && add_sample(replay, sample))) {
		error_system(&replay->failure, -ENOMEM, "cannot read %s", replay->name);
	}
	if (replay->failure.text[0])
		stop(replay);
	return !replay->stopping;
}

static void *replay_thread(void *context)
{
	struct replay *replay = context;
	const uint64_t *intervals = &replay->decoder.intervals;
	struct error reason, *failure = &replay->failure;

	if (parser_run(&replay->lines, !replay->size, visit_line, replay, &reason))
		error_set(failure, 0, "%s %s", replay->name, reason.text);
	else if (!replay->stopping && !*intervals)
		error_set(failure, 0, "%s ends before its first interval does", replay->name);
	else if (!replay->stopping && !replay->decoder.ended)
		error_set(&replay->warning, 0, "%s is cut off after %" PRIu64 " whole interval%s",
			  replay->name, *intervals, *intervals == 1 ? "" : "s");
	else if (replay->interrupted && replay->size && !replay->decoder.ended)
		error_set(&replay->warning, 0, "stopped reading %s after %" PRIu64 " interval%s",
			  replay->name, *intervals, *intervals == 1 ? "" : "s");
	if (replay->merged && send_merged(replay))
		error_system(failure, -ENOMEM, "cannot read %s", replay->name);
	sample_queue_close(replay->queue, failure);
	return NULL;
}

int replay_start(struct replay *replay, struct replay_pace pace, struct sample_queue *queue,
		 struct error *error)
{
	int err;

	replay->pace = pace;
	replay->decoder.names_in_each_sample = pace.delay;
	replay->queue = queue;
	err = pthread_create(&replay->thread, NULL, replay_thread, replay);
	if (err)
		replay->queue = NULL;
	return err ? error_system(error, -err, "cannot start to read %s", replay->name) : 0;
}

int replay_progress(const struct replay *replay)
{
	uint64_t position = replay->position;

	if (!replay->size)
		return -1;
	return position < replay->size ? (int)(position * 100 / replay->size) : 100;
}

const char *replay_warning(const struct replay *replay)
{
	return replay->warning.text[0] ? replay->warning.text : NULL;
}

void replay_finish(struct replay *replay)
{
	if (!replay->stopping)
		replay->interrupted = true;
	stop(replay);
}

bool replay_free(struct replay *replay)
{
	if (!replay)
		return true;
	if (replay->queue) {
		replay_finish(replay);
		sample_queue_close(replay->queue, NULL);
		if (!thread_join_briefly(replay->thread))
			return false;
	}
	lines_free(&replay->lines);
	decoder_free(&replay->decoder);
	close(replay->fd);
	close(replay->stop_fd);
	free(replay);
	return true;
}
