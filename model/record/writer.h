/* SPDX-License-Identifier: MIT */
/*
 * Encodes samples and writes them to a file as zstd frames with checksums. Calls block for as long
 * as the file does, so they run on the recorder's thread. Other threads may read the atomic
 * counters. Private to model/record/.
 */
#ifndef LOCKTOP_MODEL_RECORD_WRITER_H
#define LOCKTOP_MODEL_RECORD_WRITER_H

#include <stdatomic.h>
#include <zstd.h>

#include "model/record/encoder.h"

struct writer {
	int fd;
	_Atomic uint64_t writes;    /* counts successful writes, to show progress */
	_Atomic uint64_t intervals; /* counts the intervals that were written completely */

	struct encoder encoder;
	ZSTD_CCtx *zstd;
	ARRAY(char) text, frame;
};

/*
 * All return 0 or a negative errno value. @header is from encoder_make_header(). A writer may be
 * started again, on another file.
 */
int writer_start(struct writer *writer, int fd, const json_t *header);
int writer_add(struct writer *writer, const struct sample *sample);
int writer_end(struct writer *writer);

/* Forgets a write that failed, so that the file can still be ended. Nothing else may be added. */
void writer_discard(struct writer *writer);

/* Makes what has been written survive a crash of the machine. */
int writer_sync(struct writer *writer);

/* This does not close the file. */
void writer_free(struct writer *writer);

#endif
