// SPDX-License-Identifier: MIT
#include "model/record/segment.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/base/str.h"

#define PREFIX "locktop-"
#define TIME_FORMAT "-%Y%m%dT%H%M%SZ-"
#define NUMBER_MAX UINT64_C(999999999999)

struct segment segment_make(uint64_t number, uint64_t start, uint64_t length)
{
	struct segment segment = { .number = number,
				   .start = start / SECOND * SECOND,
				   .length = (length + SECOND - 1) / SECOND * SECOND };
	time_t seconds = (time_t)(start / SECOND);
	char time[20];
	struct tm utc;

	strftime(time, sizeof(time), TIME_FORMAT, gmtime_r(&seconds, &utc));
	snprintf(segment.name, sizeof(segment.name), PREFIX "%06" PRIu64 "%s%" PRIu64 "s.zst",
		 number % (10 * NUMBER_MAX), time, segment.length / SECOND);
	return segment;
}

/* Only a name that segment_make() could have given counts. */
static bool parse_name(const char *name, struct segment *segment)
{
	const char *digits = str_after_prefix(name, PREFIX);
	struct tm utc = { 0 };
	uint64_t number;
	char *rest;

	if (!digits)
		return false;
	number = strtoull(digits, &rest, 10);
	rest = strptime(rest, TIME_FORMAT, &utc);
	if (!rest || number > NUMBER_MAX)
		return false;
	*segment = segment_make(number, (uint64_t)timegm(&utc) * SECOND,
				strtoull(rest, NULL, 10) * SECOND);
	return !strcmp(segment->name, name);
}

static int compare_segments(const void *first, const void *second)
{
	const struct segment *a = first, *b = second;

	return (a->number > b->number) - (a->number < b->number) ?: strcmp(a->name, b->name);
}

int segment_list_read(segment_list *segments, int folder)
{
	struct dirent **entries;
	int count = scandirat(folder, ".", &entries, NULL, NULL), err = 0;

	if (count < 0)
		return -errno;
	for (int i = 0; i < count; i++) {
		struct segment segment;

		if (!err && parse_name(entries[i]->d_name, &segment))
			err = array_push(segments, segment);
		free(entries[i]);
	}
	free(entries);
	if (segments->count)
		qsort(segments->items, segments->count, sizeof(*segments->items), compare_segments);
	return err;
}

int segment_open(int folder, const struct segment *segment)
{
	/* Without O_NONBLOCK, a FIFO of that name would block. */
	int fd = openat(folder, segment->name, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	struct stat status;

	if (fd < 0)
		return -errno;
	if (!fstat(fd, &status) && S_ISREG(status.st_mode))
		return fd;
	close(fd);
	return -EINVAL;
}

int segment_origin_write(json_t *header, const struct segment_origin *origin)
{
	json_t *value = json_pack("{sssoso}", "file", origin->file, "boot",
				  json_sprintf("%" PRIx64, origin->boot), "run",
				  json_sprintf("%" PRIx64, origin->run));

	return json_object_set_new(header, "origin", value) ? -ENOMEM : 0;
}

void segment_origin_read(json_t *header, struct segment_origin *origin)
{
	const char *file, *boot, *run;

	*origin = (struct segment_origin){ 0 };
	if (json_unpack(header, "{s{ssssss}}", "origin", "file", &file, "boot", &boot, "run", &run))
		return;
	snprintf(origin->file, sizeof(origin->file), "%s", file);
	origin->boot = strtoull(boot, NULL, 16);
	origin->run = strtoull(run, NULL, 16);
}

void segment_mark_growing(int fd)
{
	fcntl(fd, F_OFD_SETLK, &(struct flock){ .l_type = F_WRLCK });
}

bool segment_is_growing(int fd)
{
	struct flock lock = { .l_type = F_RDLCK };

	return !fcntl(fd, F_OFD_GETLK, &lock) && lock.l_type != F_UNLCK;
}
