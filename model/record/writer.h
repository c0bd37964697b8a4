/* SPDX-License-Identifier: MIT */
/*
 * Writes samples to a file in checksummed frames, and waits for the file as long as it takes.
 * Private to model/record/.
 */
#ifndef LOCKTOP_MODEL_RECORD_WRITER_H
#define LOCKTOP_MODEL_RECORD_WRITER_H

#include <stdatomic.h>
#include <zstd.h>

#include "model/record/encode.h"

struct writer {
	int fd;
	_Atomic uint64_t steps;	    /* rises whenever the file takes something */
	_Atomic uint64_t intervals; /* written whole */

	struct encoder encoder;
	ZSTD_CCtx *zstd;
	ARRAY(char) text, frame;
};

/* All return 0 or a negative errno value. @machine is from encode_machine(). */
int writer_start(struct writer *writer, int fd, const json_t *machine);
int writer_add(struct writer *writer, const struct sample *sample);
int writer_end(struct writer *writer);

/* Makes what has been written survive a crash of the machine. */
int writer_sync(struct writer *writer);

/* The file stays open. */
void writer_free(struct writer *writer);

#endif
