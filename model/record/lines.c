// SPDX-License-Identifier: MIT
#include "model/record/lines.h"

#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>
#include <zstd_errors.h>

#include "model/record/format.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MAGIC_BYTES 4

/* Reads more input if all of it was consumed. Returns the bytes available, or 0 at the end. */
static ssize_t refill(struct lines *lines, struct error *error)
{
	if (lines->input.pos < lines->input.size || lines->at_eof)
		return (ssize_t)(lines->input.size - lines->input.pos);
	lines->input = (ZSTD_inBuffer){ lines->buffer, 0, 0 };
	do {
		ssize_t size = lines->read(lines->context, lines->buffer + lines->input.size,
					   sizeof(lines->buffer) - lines->input.size);

		if (size < 0)
			return error_system(error, (int)size, "cannot be read");
		lines->input.size += (size_t)size;
		lines->offset += (size_t)size;
		lines->at_eof = !size;
	} while (!lines->at_eof && lines->offset < MAGIC_BYTES);
	return (ssize_t)lines->input.size;
}

static uint64_t input_position(const struct lines *lines)
{
	return lines->offset - (lines->input.size - lines->input.pos);
}

static int frame_error(const struct lines *lines, size_t result, struct error *error)
{
	if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
		return error_system(error, -ENOMEM, "cannot be read");
	if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
		return error_set(
			error, -EFBIG,
			"has a frame at byte %" PRIu64
			" whose window is beyond the limit of %zu MiB; pipe it through 'zstd -dc --long=31' into --replay -",
			lines->frame_offset, ((size_t)1 << RECORD_WINDOW_LOG_MAX) / MEBIBYTE);
	return error_set(
		error, -EBADMSG, "is damaged in the frame at byte %" PRIu64 ": %s%s",
		lines->frame_offset, ZSTD_getErrorName(result),
		lines->streaming ?
			". That frame was too large to check first, so figures from it may be wrong" :
			"");
}

/*
 * After a power failure, a file can have zeros in place of data that was not yet written. A bad
 * frame therefore counts as cut off, not damaged, if it is the last one and its checksum is zeros.
 */
static bool ends_in_zeros(struct lines *lines)
{
	uint32_t last_four = UINT32_MAX;
	struct error unused;
	ssize_t available;

	while ((available = refill(lines, &unused)) > 0) {
		uint64_t length = input_position(lines) + 1 - lines->frame_offset;

		last_four = last_four >> 8 | (uint32_t)(uint8_t)lines->buffer[lines->input.pos++]
						     << 24;
		if (length > RECORD_CHECKED_MAX ||
		    (last_four == ZSTD_MAGICNUMBER && length > sizeof(last_four)))
			return false;
	}
	return !available && !last_four;
}

/* The add_*() functions append to the text. They return 1, 0 at the end, or an error. */

static int add_frame(struct lines *lines, struct error *error)
{
	size_t size = 0, result;

	if (!lines->streaming)
		lines->frame_offset = input_position(lines);
	for (;;) {
		ZSTD_outBuffer out = { NULL, size + ZSTD_DStreamOutSize(), size };
		ssize_t available;

		if (array_reserve(&lines->text, out.size))
			return error_system(error, -ENOMEM, "cannot be read");
		out.dst = lines->text.items + lines->text.count;
		result = ZSTD_decompressStream(lines->zstd, &out, &lines->input);
		if (ZSTD_isError(result)) {
			lines->cut_off = !lines->streaming && ends_in_zeros(lines);
			return lines->cut_off ? 0 : frame_error(lines, result, error);
		}
		size = out.pos;
		if (!result || size > (lines->streaming ? 0 : RECORD_CHECKED_MAX))
			break;
		available = out.pos == out.size ? 1 : refill(lines, error);
		if (available <= 0) {
			lines->cut_off = true;
			return (int)available;
		}
	}
	lines->streaming = result;
	lines->text.count += size;
	return 1;
}

static int add_plain(struct lines *lines, struct error *error)
{
	if (array_append(&lines->text, lines->buffer, lines->input.size))
		return error_system(error, -ENOMEM, "cannot be read");
	lines->input.pos = lines->input.size;
	return 1;
}

/* Creates the zstd context if the first bytes show that the input is compressed. */
static int detect_compression(struct lines *lines, struct error *error)
{
	uint32_t magic = 0;

	memcpy(&magic, lines->buffer, MIN(lines->input.size, sizeof(magic)));
	magic = le32toh(magic);
	/*
	 * Compare only the first byte of the usual magic number, since a file may be cut off within
	 * it. Files from pzstd start with a skippable frame instead.
	 */
	if (lines->buffer[0] != (ZSTD_MAGICNUMBER & 0xff) &&
	    (magic & ZSTD_MAGIC_SKIPPABLE_MASK) != ZSTD_MAGIC_SKIPPABLE_START)
		return 0;
	lines->zstd = ZSTD_createDCtx();
	if (!lines->zstd)
		return error_system(error, -ENOMEM, "cannot be read");
	ZSTD_DCtx_setParameter(lines->zstd, ZSTD_d_windowLogMax, RECORD_WINDOW_LOG_MAX);
	return 0;
}

static int add_text(struct lines *lines, struct error *error)
{
	bool first = !lines->offset;
	/* Within a frame, zstd may produce more text without more input. */
	ssize_t available = lines->cut_off ? 0 : lines->streaming ? 1 : refill(lines, error);

	if (available <= 0)
		return (int)available;
	if (first && detect_compression(lines, error))
		return -ENOMEM;
	if (lines->next)
		array_remove(&lines->text, 0, lines->next);
	lines->next = 0;
	return lines->zstd ? add_frame(lines, error) : add_plain(lines, error);
}

/* Buffers the next line. @length includes the newline, and is 0 at the end of the input. */
static int find_line(struct lines *lines, size_t *length, struct error *error)
{
	for (;;) {
		size_t buffered = lines->text.count - lines->next;
		const char *start = buffered ? lines->text.items + lines->next : "";
		const char *end = memchr(start, '\n', buffered);
		int added;

		*length = end ? (size_t)(end - start) + 1 : buffered;
		if (*length > RECORD_LINE_MAX)
			return error_set(error, -EFBIG,
					 "has more than the limit of %zu MiB in line %" PRIu64,
					 RECORD_LINE_MAX >> 20, lines->number + 1);
		if (end)
			return 0;
		added = add_text(lines, error);
		if (added <= 0) {
			lines->cut_off |= buffered;
			return added;
		}
	}
}

static const char *skip_blanks(const char *at, const char *end)
{
	while (at < end && (*at == ' ' || *at == '\r' || *at == '\n'))
		at++;
	return at;
}

int lines_next(struct lines *lines, const char **line, size_t *length, struct error *error)
{
	for (size_t blank = 0; blank <= RECORD_LINE_MAX; blank += *length) {
		int err = find_line(lines, length, error);

		if (err || !*length)
			return err;
		*line = lines->text.items + lines->next;
		lines->next += *length;
		if (!lines->number++ && *length > 3 && !memcmp(*line, BYTE_ORDER_MARK, 3))
			*line += 3, *length -= 3;
		if (skip_blanks(*line, *line + *length) < *line + *length)
			return 1;
	}
	return error_set(error, -EFBIG, "has more than the limit of %zu MiB of blank lines",
			 RECORD_LINE_MAX >> 20);
}

bool lines_ready(const struct lines *lines)
{
	const char *end = lines->text.items + lines->text.count;
	const char *start = skip_blanks(lines->text.items + lines->next, end);

	return memchr(start, '\n', (size_t)(end - start));
}

void lines_free(struct lines *lines)
{
	ZSTD_freeDCtx(lines->zstd);
	array_free(&lines->text);
}
