// SPDX-License-Identifier: MIT
#include "model/record/writer.h"

#include <errno.h>
#include <unistd.h>

#include "model/base/io.h"
#include "model/record/format.h"

/* An interval is one frame, unless it is larger than this. */
#define FRAME_BYTES (4 * MEBIBYTE)

static int write_frame(struct writer *writer)
{
	size_t size = writer->text.count;

	if (!size)
		return 0;
	if (array_reserve(&writer->frame, ZSTD_compressBound(size)))
		return -ENOMEM;
	size = ZSTD_compress2(writer->zstd, writer->frame.items, writer->frame.capacity,
			      writer->text.items, size);
	writer->text.count = 0;
	return ZSTD_isError(size) ?
		       -ENOMEM :
		       io_write_all(writer->fd, writer->frame.items, size, &writer->writes);
}

static int add_text(const char *text, size_t size, void *context)
{
	struct writer *writer = context;

	return array_append(&writer->text, text, size) ? -1 : 0;
}

static int add_line(const json_t *line, void *context)
{
	struct writer *writer = context;

	if (json_dump_callback(line, add_text, writer, JSON_COMPACT) || add_text("\n", 1, writer))
		return -ENOMEM;
	return writer->text.count < FRAME_BYTES ? 0 : write_frame(writer);
}

int writer_start(struct writer *writer, int fd, const json_t *header)
{
	writer->fd = fd;
	writer->text.count = 0;
	encoder_free(&writer->encoder);
	writer->encoder = (struct encoder){ .write = add_line, .context = writer };
	writer->zstd = writer->zstd ?: ZSTD_createCCtx();
	if (!writer->zstd)
		return -ENOMEM;
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_checksumFlag, true);
	return add_line(header, writer) ?: write_frame(writer);
}

int writer_add(struct writer *writer, const struct sample *sample)
{
	int err = encoder_write_sample(&writer->encoder, sample) ?: write_frame(writer);

	writer->intervals += !err && sample->end;
	return err;
}

void writer_discard(struct writer *writer)
{
	writer->text.count = 0;
	writer->encoder.err = 0;
}

int writer_end(struct writer *writer)
{
	return encoder_write_end(&writer->encoder) ?: write_frame(writer) ?: writer_sync(writer);
}

int writer_sync(struct writer *writer)
{
	/* A pipe has nothing to sync. */
	return fdatasync(writer->fd) && errno != EINVAL && errno != EROFS ? -errno : 0;
}

void writer_free(struct writer *writer)
{
	encoder_free(&writer->encoder);
	ZSTD_freeCCtx(writer->zstd);
	array_free(&writer->text);
	array_free(&writer->frame);
}
