// SPDX-License-Identifier: MIT
#include "model/record/folder_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/base/hash.h"
#include "model/record/span.h"

/* A segment gets its name only once it has an interval, so a crash leaves no unreadable one. */
#define UNNAMED ".locktop-new-segment"

/* A recorder that was just killed keeps its lock until the kernel has detached its programs. */
#define LOCK_TIMEOUT SECOND
#define LOCK_RETRY_MS 50

/* Deleting one segment frees at most about this fraction of a size limit. */
#define SEGMENTS_PER_LIMIT 8

static uint64_t read_boot_id(uint64_t otherwise)
{
	int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
	char text[64];
	ssize_t length;

	if (fd < 0)
		return otherwise;
	length = read(fd, text, sizeof(text));
	close(fd);
	return length > 0 ? hash_text(text, (size_t)length) : otherwise;
}

static int lock_folder(int folder)
{
	uint64_t deadline = clock_now() + LOCK_TIMEOUT;

	while (flock(folder, LOCK_EX | LOCK_NB)) {
		if (errno != EWOULDBLOCK)
			return -errno;
		if (clock_now() >= deadline)
			return -EBUSY;
		poll(NULL, 0, LOCK_RETRY_MS);
	}
	return 0;
}

int folder_writer_open(struct folder_writer *folder, const char *path,
		       const struct folder_config *config)
{
	uint64_t run = hash_add(hash_pair(clock_read(CLOCK_REALTIME), clock_now()),
				(unsigned int)getpid());
	int err;

	*folder = (struct folder_writer){
		.path = path,
		.folder = -1,
		.config = *config,
		.retention.limit = { config->keep_time, config->keep_bytes },
		.origin = { .boot = config->live ? read_boot_id(run) : run, .run = run },
		.fd = -1,
	};
	folder->created = !mkdir(path, 0700);
	if (!folder->created && errno != EEXIST)
		return -errno;
	folder->folder = folder->retention.folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (folder->folder < 0 || faccessat(folder->folder, ".", W_OK | X_OK, AT_EACCESS))
		return -errno;
	err = lock_folder(folder->folder);
	folder->created &= !err;
	return err;
}

int folder_writer_start(struct folder_writer *folder, struct writer *writer, json_t *header)
{
	segment_list found = { 0 };
	int err = segment_list_read(&found, folder->folder) ?:
			  retention_adopt(&folder->retention, &found);

	folder->writer = writer;
	folder->header = header;
	if (found.count)
		folder->segment = found.items[found.count - 1];
	array_free(&found);
	return err;
}

__attribute__((format(printf, 2, 3))) static void announce(struct folder_writer *folder,
							   const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) >= 0)
		free(atomic_exchange(&folder->news, text));
	va_end(args);
}

static bool is_disk_full(int err)
{
	return err == -ENOSPC || err == -EDQUOT;
}

/* Takes back what a failed write left in the open segment. Returns @err. */
static int undo_write(struct folder_writer *folder, int err)
{
	writer_discard(folder->writer);
	if (ftruncate(folder->fd, (off_t)folder->size.bytes) || lseek(folder->fd, 0, SEEK_END) < 0)
		return is_disk_full(-errno) ? err : -errno;
	return err;
}

static int append(struct folder_writer *folder, const struct sample *sample)
{
	int err = writer_add(folder->writer, sample);
	uint64_t bytes = (uint64_t)lseek(folder->fd, 0, SEEK_CUR);

	if (err)
		return undo_write(folder, err);
	if (sample->end) {
		folder->last_bytes = bytes - folder->size.bytes;
		folder->size.time = sample->end - folder->start;
	}
	folder->size.bytes = bytes;
	return 0;
}

static int give_name(int folder, const char *name)
{
	struct stat status;
	int err = renameat2(folder, UNNAMED, folder, name, RENAME_NOREPLACE) ? -errno : 0;

	/* Some file systems, such as NFS, do not know the flag. */
	if (err == -EINVAL && !fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW))
		return -EEXIST;
	if (err == -EINVAL)
		err = renameat(folder, UNNAMED, folder, name) ? -errno : 0;
	if (!err)
		fsync(folder);
	return err;
}

static int begin_segment(struct folder_writer *folder, const struct sample *first)
{
	struct segment segment =
		segment_make(folder->segment.number + 1, span_of_period(&first->period).start,
			     MAX(folder->config.segment,
				 time_increase(first->start + SEGMENT_OVERRUN_MAX, first->end)));
	int err;

	unlinkat(folder->folder, UNNAMED, 0);
	folder->fd = openat(folder->folder, UNNAMED, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (folder->fd < 0)
		return -errno;
	segment_mark_growing(folder->fd);
	memcpy(folder->origin.file, segment.name, sizeof(segment.name));
	folder->size = (struct segment_size){ 0 };
	folder->start = first->start;
	folder->clock_offset = span_clock_offset(&first->period);
	err = segment_origin_write(folder->header, &folder->origin);
	err = err ?: writer_start(folder->writer, folder->fd, folder->header);
	/* A name that arrives late may belong to waits in the segment before. */
	folder->writer->encoder.has_forgotten = true;
	err = err ?: append(folder, first) ?: writer_sync(folder->writer);
	err = err ?: give_name(folder->folder, segment.name);
	if (!err) {
		folder->segment = segment;
		return 0;
	}
	unlinkat(folder->folder, UNNAMED, 0);
	close(folder->fd);
	folder->fd = -1;
	return err;
}

/* Without room for its last line, a segment is merely cut off. */
static int close_segment(struct folder_writer *folder)
{
	int err;

	if (folder->fd < 0)
		return 0;
	err = writer_end(folder->writer);
	if (err)
		err = undo_write(folder, err);
	else
		folder->size.bytes = (uint64_t)lseek(folder->fd, 0, SEEK_CUR);
	close(folder->fd);
	folder->fd = -1;
	return err && !is_disk_full(err) ?
		       err :
		       retention_add(&folder->retention, &folder->segment, folder->size);
}

/* Interval lengths vary slightly, so a segment ends with the interval that is nearest to its end.
 */
static bool fits(const struct folder_writer *folder, const struct sample *sample)
{
	uint64_t overrun = MIN((sample->end - sample->start) / 2, SEGMENT_OVERRUN_MAX);
	uint64_t step = span_clock_step(folder->clock_offset, span_clock_offset(&sample->period));
	uint64_t keep_bytes = folder->config.keep_bytes;
	struct stat status;

	return sample->end - folder->start <= folder->config.segment + overrun &&
	       step <= SEGMENT_STEP_MIN &&
	       (!keep_bytes || folder->size.bytes < keep_bytes / SEGMENTS_PER_LIMIT) &&
	       (fstat(folder->fd, &status) || status.st_nlink);
}

/* Closes the open segment, with what @next says about the names in it. */
static int close_before(struct folder_writer *folder, const struct sample *next)
{
	int err;

	folder->writer->encoder.has_forgotten = false;
	err = append(folder, &(struct sample){ .names = next->names });
	return err && !is_disk_full(err) ? err : close_segment(folder);
}

static bool make_room(struct folder_writer *folder)
{
	if (!retention_make_room(&folder->retention))
		return false;
	if (!folder->short_of_room)
		announce(folder,
			 "The disk of %s is full, so old segments go sooner than --keep says.",
			 folder->path);
	folder->short_of_room = true;
	return true;
}

static int write_interval(struct folder_writer *folder, const struct sample *sample)
{
	for (;;) {
		int err = folder->fd < 0 ? begin_segment(folder, sample) : append(folder, sample);
		bool freed;

		if (!is_disk_full(err))
			return err;
		freed = make_room(folder);
		/* The encoder takes the lost names for written, so its segment cannot go on. */
		err = close_segment(folder) ?: err;
		if (!freed || !is_disk_full(err))
			return err;
	}
}

static void set_pause(struct folder_writer *folder, int cause, const struct sample *sample)
{
	char time[SPAN_TEXT_MAX];

	if (!cause == !folder->pause_cause)
		return;
	folder->pause_cause = cause;
	span_moment_text(time, span_of_period(&sample->period).start);
	if (cause)
		announce(folder, "Recording to %s paused at %s, until there is room: %s.",
			 folder->path, time, error_cause(cause));
	else
		announce(folder, "Recording to %s resumed at %s.", folder->path, time);
}

/* Leaves room for the next interval, so that the folder is within its size at all times. */
static void prune(struct folder_writer *folder)
{
	struct segment_size open = folder->fd < 0 ? (struct segment_size){ 0 } : folder->size;

	open.bytes += 2 * folder->last_bytes;
	retention_prune(&folder->retention, open);
	if (folder->retention.failure)
		announce(folder, "An old segment in %s cannot be deleted: %s.", folder->path,
			 error_cause(folder->retention.failure));
	else if (folder->retention.unreadable.name[0])
		announce(folder,
			 "Nothing in %s can be read, so --keep neither counts nor deletes it.",
			 folder->retention.unreadable.name);
	folder->retention.failure = 0;
	folder->retention.unreadable = (struct segment){ 0 };
}

/* A full disk only closes the segment. */
static int survive_full_disk(struct folder_writer *folder, int err)
{
	return is_disk_full(err) ? close_segment(folder) : err;
}

int folder_writer_add(struct folder_writer *folder, const struct sample *sample)
{
	int err;

	if (!sample->end)
		return folder->fd < 0 ? 0 : survive_full_disk(folder, append(folder, sample));
	err = folder->fd >= 0 && !fits(folder, sample) ? close_before(folder, sample) : 0;
	err = err ?: write_interval(folder, sample);
	if (err && !is_disk_full(err))
		return err;
	set_pause(folder, err, sample);
	prune(folder);
	return 0;
}

int folder_writer_sync(struct folder_writer *folder)
{
	return folder->fd < 0 ? 0 : survive_full_disk(folder, writer_sync(folder->writer));
}

int folder_writer_end(struct folder_writer *folder)
{
	return close_segment(folder) ?: folder->pause_cause;
}

void folder_writer_free(struct folder_writer *folder)
{
	if (folder->created)
		rmdir(folder->path);
	if (folder->fd >= 0)
		close(folder->fd);
	if (folder->folder >= 0)
		close(folder->folder);
	retention_free(&folder->retention);
	free(folder->news);
}
