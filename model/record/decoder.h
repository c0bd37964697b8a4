/* SPDX-License-Identifier: MIT */
/*
 * Turns the JSON lines of a recording into samples. It checks every value, since the file may be
 * damaged or hostile. One thread uses a decoder at a time. Private to model/record/.
 */
#ifndef LOCKTOP_MODEL_RECORD_DECODER_H
#define LOCKTOP_MODEL_RECORD_DECODER_H

#include "model/base/error.h"
#include "model/data/machine.h"
#include "model/record/decoder_parts.h"
#include "model/record/parser.h"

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
