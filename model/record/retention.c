// SPDX-License-Identifier: MIT
#include "model/record/retention.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/record/probe.h"

static bool has_limit(const struct retention *retention)
{
	return retention->limit.time || retention->limit.bytes;
}

/* Returns 0 if a recorder wrote @fd as @segment, -EPERM if not, and -EBADMSG if nothing tells. */
static int check_origin(int fd, const struct segment *segment)
{
	struct span named = { segment->start, segment_latest_end(segment) }, interval;
	struct segment_origin origin;

	if (probe_origin(fd, &origin))
		return strcmp(origin.file, segment->name) != 0 ? -EPERM : 0;
	if (!probe_past_damage(fd, &interval))
		return -EBADMSG;
	return named.start <= interval.start && interval.end <= named.end ? 0 : -EPERM;
}

/* Returns a descriptor of @segment if a recorder wrote it, or else a negative errno value. */
static int open_if_ours(struct retention *retention, const struct segment *segment,
			struct stat *status)
{
	int fd, err;

	if (fstatat(retention->folder, segment->name, status, AT_SYMLINK_NOFOLLOW) ||
	    !S_ISREG(status->st_mode))
		return -EPERM;
	fd = segment_open(retention->folder, segment);
	err = fd < 0 ? fd : check_origin(fd, segment);
	if (!err)
		return fd;
	if (fd >= 0)
		close(fd);
	if (err != -EPERM && err != -ENOENT)
		retention->unreadable = *segment;
	return err;
}

static int track(struct retention *retention, const struct segment *segment,
		 struct segment_size size)
{
	if (array_push(&retention->closed, (struct retained_segment){ *segment, size }))
		return -ENOMEM;
	retention->total.time += size.time;
	retention->total.bytes += size.bytes;
	retention->peak_bytes = MAX(retention->peak_bytes, retention->total.bytes);
	return 0;
}

static void untrack(struct retention *retention, size_t at)
{
	retention->total.time -= retention->closed.items[at].size.time;
	retention->total.bytes -= retention->closed.items[at].size.bytes;
	array_remove(&retention->closed, at, 1);
}

int retention_adopt(struct retention *retention, const segment_list *found)
{
	int err = 0;

	for (size_t i = 0; !err && has_limit(retention) && i < found->count; i++) {
		struct extent extent = { 0 };
		struct stat status;
		int fd = open_if_ours(retention, &found->items[i], &status);

		if (fd < 0)
			continue;
		if (retention->limit.time)
			probe_extent(fd, &extent);
		close(fd);
		err = track(retention, &found->items[i],
			    (struct segment_size){ extent.length, (uint64_t)status.st_size });
	}
	return err;
}

int retention_add(struct retention *retention, const struct segment *segment,
		  struct segment_size size)
{
	/* Segments that somebody has moved away no longer count. */
	for (size_t at = retention->closed.count; at--;)
		if (faccessat(retention->folder, retention->closed.items[at].segment.name, F_OK,
			      0) &&
		    errno == ENOENT)
			untrack(retention, at);
	return has_limit(retention) ? track(retention, segment, size) : 0;
}

static void delete_oldest(struct retention *retention)
{
	const struct segment *oldest = &retention->closed.items[0].segment;
	struct stat status;
	int fd = open_if_ours(retention, oldest, &status);

	if (fd >= 0) {
		close(fd);
		if (unlinkat(retention->folder, oldest->name, 0) && errno != ENOENT)
			retention->failure = -errno;
	}
	untrack(retention, 0);
}

/* The time is the least to keep, and the size the most. */
static bool can_spare_oldest(const struct retention *retention, struct segment_size open)
{
	const struct segment_size *limit = &retention->limit, *total = &retention->total;

	return (limit->bytes && total->bytes + open.bytes > limit->bytes) ||
	       (limit->time &&
		total->time - retention->closed.items[0].size.time + open.time >= limit->time);
}

void retention_prune(struct retention *retention, struct segment_size open)
{
	while (retention->closed.count && can_spare_oldest(retention, open))
		delete_oldest(retention);
}

bool retention_make_room(struct retention *retention)
{
	if (!retention->closed.count ||
	    retention->total.bytes - retention->closed.items[0].size.bytes <
		    retention->peak_bytes / 2)
		return false;
	delete_oldest(retention);
	return true;
}

void retention_free(struct retention *retention)
{
	array_free(&retention->closed);
}
