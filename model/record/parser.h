/* SPDX-License-Identifier: MIT */
/*
 * Parses the lines of a recording, which is most of the work of opening it. Two threads parse
 * batches of lines side by side, and take turns to hand them on. Private to model/record/.
 */
#ifndef LOCKTOP_MODEL_RECORD_PARSER_H
#define LOCKTOP_MODEL_RECORD_PARSER_H

#include <jansson.h>

#include "model/record/lines.h"

struct parsed_line {
	uint64_t number;
	size_t length;
	bool unfinished;    /* the input stopped within it */
	bool out_of_memory; /* while it was parsed, so that nothing is known of it */
	json_t *value;	    /* NULL if it is not JSON, for the reason in @fault */
	const char *fault;
};

/*
 * Gets each line in order, one at a time but from either thread, and says whether to go on. It must
 * not go on without a value. When it stops, it must also end a read that is waiting for input.
 */
typedef bool parser_visitor(void *context, const struct parsed_line *line);

/*
 * Visits the rest of @lines. If they are @live, no line waits for a later one to arrive.
 * Returns 0 at their end or when the visitor stops, or else fails as lines_next() does.
 */
int parser_run(struct lines *lines, bool live, parser_visitor *visit, void *context,
	       struct error *error);

#endif
