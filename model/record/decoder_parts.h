/* SPDX-License-Identifier: MIT */
/*
 * The decoder's state, and what its files share. Functions that return an int give 0, -ENOMEM,
 * -EBADMSG for malformed input, or -EFBIG beyond a limit. Private to model/record/.
 */
#ifndef LOCKTOP_MODEL_RECORD_DECODER_PARTS_H
#define LOCKTOP_MODEL_RECORD_DECODER_PARTS_H

#include "model/data/sample.h"
#include "model/record/cursor.h"
#include "model/record/segment.h"

struct recorded_name {
	struct name name;
	char *command;	/* owns the name's command line */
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
	struct segment_origin origin;
	/* Unless 0, these are mixed into the ids that hold for only one boot, or one run. */
	uint64_t boot_salt, run_salt;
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

int decoder_read_name(struct decoder *decoder, json_t *line, json_t *number);

/* Takes the number of a name of @kind, or a fixed id. */
int32_t decoder_take_name(struct decoder *decoder, struct cursor *cursor, enum name_kind kind);

/* Looks up the id of name @number, and sends the name again if the store may have dropped it. */
int decoder_use_name(struct decoder *decoder, int32_t number, uint64_t *id);

/* Forgets all names and keys. */
void decoder_forget(struct decoder *decoder);

int decoder_read_list(struct decoder *decoder, enum list_kind kind, const json_t *list);

#endif
