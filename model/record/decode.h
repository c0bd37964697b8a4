/* SPDX-License-Identifier: MIT */
/*
 * Turns the lines of a recording into samples, and trusts none of them. Private to model/record/.
 */
#ifndef LOCKTOP_MODEL_RECORD_DECODE_H
#define LOCKTOP_MODEL_RECORD_DECODE_H

#include "model/base/error.h"
#include "model/data/machine.h"
#include "model/data/sample.h"
#include "model/record/parser.h"
#include "model/record/schema.h"

struct known_name {
	struct name name;
	bool described; /* otherwise only its id is known */
	/* Once the decoder's counts have reached both, the store may have dropped it. */
	uint64_t due_intervals, due_sent;
};

/* Its parts are the numbers of names. */
struct known_key {
	int32_t parts[KEY_PARTS];
	uint16_t cpu;
	uint8_t type; /* WAIT_TYPES if the key's waits are skipped */
	uint8_t flags;
};

/* A zeroed decoder is ready for decode_header(). */
struct decoder {
	struct schema schema;
	ARRAY(struct known_name) names;
	ARRAY(struct known_key) keys;
	size_t name_bytes;
	uint64_t names_sent;
	/* Samples that are joined may have to give up detail, which takes the names of their keys.
	 */
	bool names_in_each_sample;

	struct sample *sample; /* under way */
	size_t sample_bytes;
	uint64_t intervals, last_end;
	bool ended; /* properly */
};

/* Both return 0, or fail with the rest of a sentence that starts with the file's or line's name. */
int decode_header(struct decoder *decoder, struct machine *machine, const char *line, size_t length,
		  struct error *error);

/* Sets @done to the sample that this line completes, which the caller then owns, or to NULL. */
int decode_line(struct decoder *decoder, const struct parsed_line *line, struct sample **done,
		struct error *error);

void decoder_free(struct decoder *decoder);

#endif
