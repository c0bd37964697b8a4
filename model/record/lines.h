/* SPDX-License-Identifier: MIT */
/*
 * Splits a recording into lines, and decompresses it if necessary. The lines of a zstd frame are
 * returned only after its checksum has been verified. The exception is a frame with more than
 * RECORD_CHECKED_MAX of text, which only a recompressed recording has.
 *
 * One thread uses it at a time. Private to model/record/.
 */
#ifndef LOCKTOP_MODEL_RECORD_LINES_H
#define LOCKTOP_MODEL_RECORD_LINES_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <zstd.h>

#include "model/base/array.h"
#include "model/base/error.h"

/* To start, zero the struct and set @read and @context. */
struct lines {
	/* Works like read(2), but returns a negative errno value on failure. */
	ssize_t (*read)(void *context, void *buffer, size_t size);
	void *context;

	uint64_t number; /* of the line that was returned last */
	bool cut_off;	 /* the input ended within a frame, or within that line */

	ZSTD_DCtx *zstd;     /* NULL for plain text */
	ZSTD_inBuffer input; /* the filled part of @buffer */
	uint64_t offset;     /* in the file, of the end of @input */
	uint64_t frame_offset;
	bool streaming; /* we are within a frame that is too large to verify first */
	bool at_eof;
	ARRAY(char) text;
	size_t next; /* where the next line starts in @text */
	char buffer[65536];
};

/*
 * Returns 1 with the next line that is not blank, 0 at the end, or a negative errno value. The line
 * is valid until the next call. The caller puts the file's name in front of the text of @error.
 */
int lines_next(struct lines *lines, const char **line, size_t *length, struct error *error);

/* True if lines_next() can return a line without reading, and so cannot block. */
bool lines_ready(const struct lines *lines);

void lines_free(struct lines *lines);

#endif
