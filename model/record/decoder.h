/* SPDX-License-Identifier: MIT */
/*
 * Turns the JSON lines of a recording into samples. It checks every value, since the file may be
 * damaged or hostile. One thread uses a decoder at a time. Private to model/record/.
 */
#ifndef LOCKTOP_MODEL_RECORD_DECODER_H
#define LOCKTOP_MODEL_RECORD_DECODER_H

#include "model/base/error.h"
#include "model/data/machine.h"
#include "model/data/sample.h"
#include "model/record/parser.h"
#include "model/record/schema.h"

struct recorded_name {
	struct name name;
	bool described; /* false if only its id is known */
	/* Once the decoder's counters reach both of these, the store may have dropped the name. */
	uint64_t kept_until_interval, kept_until_names_sent;
};

/* A key whose parts are the numbers of names, not ids. */
struct recorded_key {
	int32_t parts[KEY_PARTS];
	uint16_t cpu;
	uint8_t type; /* WAIT_TYPES if the key's waits are skipped */
	uint8_t flags;
};

/* A zeroed decoder is ready for decoder_read_header(). */
struct decoder {
	struct schema schema;
	ARRAY(struct recorded_name) names;
	ARRAY(struct recorded_key) keys;
	size_t name_bytes;
	uint64_t names_sent;
	/* Set if samples will be merged, since reducing their detail needs all of their names. */
	bool names_in_each_sample;

	struct sample *sample; /* the sample that is being read */
	size_t sample_bytes;
	uint64_t intervals, last_end;
	bool ended; /* the "end" line has been read */
};

/*
 * Both return 0 or a negative errno value. The caller puts the name of the file or line in front of
 * the text of @error.
 */
int decoder_read_header(struct decoder *decoder, struct machine *machine, const char *line,
			size_t length, struct error *error);

/* Sets @done to the sample that this line completes, which the caller then owns, or to NULL. */
int decoder_read_line(struct decoder *decoder, const struct parsed_line *line, struct sample **done,
		      struct error *error);

void decoder_free(struct decoder *decoder);

#endif
