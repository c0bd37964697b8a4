/* SPDX-License-Identifier: MIT */
/*
 * Turns samples into the lines of a recording. Private to model/record/.
 */
#ifndef LOCKTOP_MODEL_RECORD_ENCODE_H
#define LOCKTOP_MODEL_RECORD_ENCODE_H

#include <jansson.h>

#include "model/data/machine.h"
#include "model/data/sample.h"

/* A zeroed one is ready, once it has somewhere to write. */
struct encoder {
	int (*write)(const json_t *line, void *context);
	void *context;

	/* What the reader remembers. */
	struct idmap name_index, key_index;
	ARRAY(uint64_t) name_digests;
	size_t name_bytes;
	uint64_t cpus_digest, notes_digest;
	bool has_forgotten;

	note_list notes; /* all that arose during the run */

	/* Within a sample. */
	const struct sample *sample;
	json_t *keys, *items; /* not yet written */
	const char *list;     /* that the items belong to */
	int err;
};

/* The first line, or NULL without memory. */
json_t *encode_machine(const struct machine *machine);

/* Both return 0, -ENOMEM or what write() failed with. */
int encode_sample(struct encoder *encoder, const struct sample *sample);
int encode_end(struct encoder *encoder);

void encoder_free(struct encoder *encoder);

#endif
