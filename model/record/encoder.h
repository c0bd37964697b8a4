/* SPDX-License-Identifier: MIT */
/*
 * Turns samples into the JSON lines of a recording, and passes each line to a callback, which must
 * not keep it. One thread uses an encoder at a time. Private to model/record/.
 */
#ifndef LOCKTOP_MODEL_RECORD_ENCODER_H
#define LOCKTOP_MODEL_RECORD_ENCODER_H

#include <jansson.h>

#include "model/data/machine.h"
#include "model/data/sample.h"

/* To start, zero the struct and set @write and @context. */
struct encoder {
	int (*write)(const json_t *line, void *context);
	void *context;

	/* What a reader knows from the lines so far. A digest is a hash that detects changes. */
	struct idmap name_index, key_index;
	ARRAY(uint64_t) name_digests;
	size_t name_bytes;
	uint64_t cpus_digest, notes_digest;
	bool has_forgotten; /* a reader may know names that have no number now */

	note_list notes; /* all the notes of the run so far */

	/* The state while a sample is being written. */
	const struct sample *sample;
	json_t *keys, *items; /* lists that are not yet written */
	const char *list;     /* the name of the list that @items belongs to */
	int err;	      /* the first failure, after which nothing is written */
};

/* Returns a recording's first line, which the caller owns, or NULL for lack of memory. */
json_t *encoder_make_header(const struct machine *machine);

/* Both return 0, -ENOMEM or the error from @write. */
int encoder_write_sample(struct encoder *encoder, const struct sample *sample);
int encoder_write_end(struct encoder *encoder);

void encoder_free(struct encoder *encoder);

#endif
