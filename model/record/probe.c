// SPDX-License-Identifier: MIT
#include "model/record/probe.h"

#include <endian.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/record/lines.h"

#define BLOCK_BYTES 16384
#define DAMAGE_BYTES_MAX (16 << 20)

struct probe {
	int fd;
	off_t offset;
	struct lines lines;
};

static ssize_t read_block(void *context, void *bytes, size_t size)
{
	struct probe *probe = context;
	ssize_t got = pread(probe->fd, bytes, MIN(size, BLOCK_BYTES), probe->offset);

	if (got < 0)
		return -errno;
	probe->offset += got;
	return got;
}

static void start_at(struct probe *probe, int fd, off_t offset)
{
	*probe = (struct probe){ fd, offset, { .read = read_block, .context = probe } };
}

/* Returns the next line that contains @text, or NULL at the end or at any damage. */
static json_t *next_line_with(struct probe *probe, const char *text)
{
	struct error unused;
	const char *line;
	size_t length;

	while (lines_next(&probe->lines, &line, &length, &unused) > 0)
		if (memmem(line, length, text, strlen(text)))
			return json_loadb(line, length, 0, NULL);
	return NULL;
}

static void read_times(json_t *line, struct period *period)
{
	json_int_t start, end, wall;

	if (!json_unpack(line, "{s{sIsIsI}}", "interval", "start", &start, "end", &end, "wall_us",
			 &wall) &&
	    start >= 0 && end > start)
		*period = (struct period){ .start = (uint64_t)start,
					   .end = (uint64_t)end,
					   .wall = (uint64_t)wall * MICROSECOND };
}

/* Reads the times of the first interval from @offset on or, given @complete, of the last. */
static bool find_interval(int fd, off_t offset, struct period *period, bool *complete)
{
	struct probe probe;
	json_t *line;

	start_at(&probe, fd, offset);
	while ((complete || !period->end) && (line = next_line_with(&probe, "\"end\""))) {
		read_times(line, period);
		if (complete)
			*complete = json_is_true(json_object_get(line, "end"));
		json_decref(line);
	}
	lines_free(&probe.lines);
	return period->end;
}

/* Returns the offset of what looks like a frame in the block at @offset, or -1. */
static off_t find_frame(int fd, off_t offset)
{
	const uint32_t magic = htole32(ZSTD_MAGICNUMBER);
	char block[BLOCK_BYTES];
	ssize_t size = pread(fd, block, sizeof(block), offset);
	const char *found = size > 0 ? memmem(block, (size_t)size, &magic, sizeof(magic)) : NULL;

	return found ? offset + (found - block) : -1;
}

/* Every interval has a frame of its own, so reading can start at any frame near the end. */
static bool find_last_interval(int fd, struct period *period, bool *complete)
{
	struct stat status;

	if (fstat(fd, &status))
		return false;
	for (off_t back = BLOCK_BYTES; back < status.st_size; back += back / 2) {
		off_t frame = find_frame(fd, status.st_size - back);

		if (frame >= 0 && find_interval(fd, frame, period, complete))
			return true;
	}
	return find_interval(fd, 0, period, complete);
}

bool probe_extent(int fd, struct extent *extent)
{
	struct period first = { 0 }, last = { 0 };
	bool complete = false;

	if (!find_interval(fd, 0, &first, NULL) || !find_last_interval(fd, &last, &complete))
		return false;
	*extent = (struct extent){ { span_of_period(&first).start, last.wall },
				   time_increase(first.start, last.end),
				   span_clock_offset(&last),
				   complete };
	return true;
}

bool probe_origin(int fd, struct segment_origin *origin)
{
	struct probe probe;
	json_t *header;
	bool readable;

	start_at(&probe, fd, 0);
	header = next_line_with(&probe, "");
	segment_origin_read(header, origin);
	readable = json_object_get(header, "format");
	json_decref(header);
	lines_free(&probe.lines);
	return readable;
}

bool probe_past_damage(int fd, struct span *interval)
{
	struct period period = { 0 };
	struct stat status;

	if (fstat(fd, &status))
		return false;
	for (off_t offset = 0; offset < MIN(status.st_size, DAMAGE_BYTES_MAX);) {
		off_t frame = find_frame(fd, offset);

		if (frame >= 0 && find_interval(fd, frame, &period, NULL)) {
			*interval = span_of_period(&period);
			return true;
		}
		offset = frame >= 0 ? frame + 1 : offset + BLOCK_BYTES / 2;
	}
	return false;
}
