/* SPDX-License-Identifier: MIT */
/*
 * Reads the lines of a recording, whether it is compressed or has been decompressed. A frame is
 * held back until its checksum has been checked, unless it has more than RECORD_CHECKED_MAX of
 * text, as only a recompressed recording does. Private to model/record/.
 */
#ifndef LOCKTOP_MODEL_RECORD_LINES_H
#define LOCKTOP_MODEL_RECORD_LINES_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <zstd.h>

#include "model/base/array.h"
#include "model/base/error.h"

/* A zeroed one is ready, once it has something to read. */
struct lines {
	/* As read(2), but failing with a negative errno value. */
	ssize_t (*read)(void *context, void *bytes, size_t size);
	void *context;

	uint64_t number; /* of the last line given out */
	bool unfinished; /* the input stopped within a frame, or within that line */

	ZSTD_DCtx *zstd; /* NULL for plain text */
	ZSTD_inBuffer raw;
	uint64_t offset; /* of the end of raw */
	uint64_t frame_offset;
	bool streaming; /* the frame is too large to hold back, and has not ended */
	bool drained;
	ARRAY(char) text;
	size_t next;
	char bytes[65536];
};

/*
 * Returns 1 with the next line that is not blank, 0 at the end, or fails with the rest of a
 * sentence that starts with the file's name. The line lasts until the next call.
 */
int lines_next(struct lines *lines, const char **line, size_t *length, struct error *error);

/* Whether lines_next() has a line to give without reading. */
bool lines_at_hand(const struct lines *lines);

void lines_free(struct lines *lines);

#endif
