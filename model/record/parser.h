/* SPDX-License-Identifier: MIT */
/*
 * Parses the lines of a recording as JSON, which is most of the work of opening it. The calling
 * thread and a second one each parse a batch of lines at a time, and pass the results to a visitor
 * in the order of the file. Private to model/record/.
 */
#ifndef LOCKTOP_MODEL_RECORD_PARSER_H
#define LOCKTOP_MODEL_RECORD_PARSER_H

#include <jansson.h>

#include "model/record/lines.h"

struct parsed_line {
	uint64_t number;
	size_t length;
	bool cut_off;	    /* the input ended within this line */
	bool out_of_memory; /* parsing failed for lack of memory */
	json_t *value;	    /* NULL if parsing failed */
	const char *syntax_error;
};

/*
 * Called for one line at a time, on either thread. @line is valid only during the call. Returns
 * false to stop, which it must do if the line has no value. When it stops, it must also interrupt
 * any read that is waiting for input.
 */
typedef bool parser_visitor(void *context, const struct parsed_line *line);

/*
 * Visits the remaining @lines. With @live, it does not wait for more input to fill a batch.
 * Returns 0 at the end or when the visitor stops, and otherwise the error from lines_next().
 */
int parser_run(struct lines *lines, bool live, parser_visitor *visit, void *context,
	       struct error *error);

#endif
