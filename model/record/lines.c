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

/* Returns how many raw bytes are at hand, which is 0 only at the end. */
static ssize_t refill(struct lines *lines, struct error *error)
{
	if (lines->raw.pos < lines->raw.size || lines->drained)
		return (ssize_t)(lines->raw.size - lines->raw.pos);
	lines->raw = (ZSTD_inBuffer){ lines->bytes, 0, 0 };
	do {
		ssize_t size = lines->read(lines->context, lines->bytes + lines->raw.size,
					   sizeof(lines->bytes) - lines->raw.size);

		if (size < 0)
			return error_system(error, (int)size, "cannot be read");
		lines->raw.size += (size_t)size;
		lines->offset += (size_t)size;
		lines->drained = !size;
	} while (!lines->drained && lines->offset < MAGIC_BYTES);
	return (ssize_t)lines->raw.size;
}

static uint64_t position_of(const struct lines *lines)
{
	return lines->offset - (lines->raw.size - lines->raw.pos);
}

static int refuse_frame(const struct lines *lines, size_t result, struct error *error)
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
 * A file system that lost power leaves zeros in place of what it had not written. So a bad frame
 * is only cut off if no other follows it, and the input ends in zeros instead of a checksum.
 */
static bool ends_in_zeros(struct lines *lines, uint64_t frame)
{
	uint32_t last_four = UINT32_MAX;
	struct error unused;
	ssize_t available;

	while ((available = refill(lines, &unused)) > 0) {
		uint64_t end = position_of(lines) + 1;

		last_four = last_four >> 8 | (uint32_t)(uint8_t)lines->bytes[lines->raw.pos++]
						     << 24;
		if (end - frame > RECORD_CHECKED_MAX ||
		    (last_four == ZSTD_MAGICNUMBER && end - frame > sizeof(last_four)))
			return false;
	}
	return !available && !last_four;
}

/* These two add to the text, and return 1, or 0 at the end of the input. */

static int add_frame(struct lines *lines, struct error *error)
{
	size_t size = 0, result;

	if (!lines->streaming)
		lines->frame_offset = position_of(lines);
	for (;;) {
		ZSTD_outBuffer out = { NULL, size + ZSTD_DStreamOutSize(), size };
		ssize_t available;

		if (array_reserve(&lines->text, out.size))
			return error_system(error, -ENOMEM, "cannot be read");
		out.dst = lines->text.items + lines->text.count;
		result = ZSTD_decompressStream(lines->zstd, &out, &lines->raw);
		if (ZSTD_isError(result)) {
			lines->unfinished =
				!lines->streaming && ends_in_zeros(lines, lines->frame_offset);
			return lines->unfinished ? 0 : refuse_frame(lines, result, error);
		}
		size = out.pos;
		if (!result || size > (lines->streaming ? 0 : RECORD_CHECKED_MAX))
			break;
		available = out.pos == out.size ? 1 : refill(lines, error);
		if (available <= 0) {
			lines->unfinished = true;
			return (int)available;
		}
	}
	lines->streaming = result;
	lines->text.count += size;
	return 1;
}

static int add_plain(struct lines *lines, struct error *error)
{
	if (array_reserve(&lines->text, lines->raw.size))
		return error_system(error, -ENOMEM, "cannot be read");
	memcpy(lines->text.items + lines->text.count, lines->bytes, lines->raw.size);
	lines->text.count += lines->raw.size;
	lines->raw.pos = lines->raw.size;
	return 1;
}

/* Tells from the first bytes whether the input is compressed. */
static int choose_decoder(struct lines *lines, struct error *error)
{
	uint32_t magic = 0;

	memcpy(&magic, lines->bytes, MIN(lines->raw.size, sizeof(magic)));
	magic = le32toh(magic);
	/* pzstd starts with a skippable frame. A file may be cut off within the usual magic number.
	 */
	if (lines->bytes[0] != (ZSTD_MAGICNUMBER & 0xff) &&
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
	/* Within a frame, zstd may have more text to give without more input. */
	ssize_t available = lines->unfinished ? 0 : lines->streaming ? 1 : refill(lines, error);

	if (available <= 0)
		return (int)available;
	if (first && choose_decoder(lines, error))
		return -ENOMEM;
	if (lines->next)
		array_remove(&lines->text, 0, lines->next);
	lines->next = 0;
	return lines->zstd ? add_frame(lines, error) : add_plain(lines, error);
}

/* Finds the length of the next line, with its end. Returns 0 or fails. */
static int find_line(struct lines *lines, size_t *length, struct error *error)
{
	for (;;) {
		size_t held = lines->text.count - lines->next;
		const char *start = held ? lines->text.items + lines->next : "";
		const char *end = memchr(start, '\n', held);
		int added;

		*length = end ? (size_t)(end - start) + 1 : held;
		if (*length > RECORD_LINE_MAX)
			return error_set(error, -EFBIG,
					 "has more than the limit of %zu MiB in line %" PRIu64,
					 RECORD_LINE_MAX >> 20, lines->number + 1);
		if (end)
			return 0;
		added = add_text(lines, error);
		if (added <= 0) {
			lines->unfinished |= held;
			return added;
		}
	}
}

/* Where the text from @at to @end stops being blank. */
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

bool lines_at_hand(const struct lines *lines)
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
