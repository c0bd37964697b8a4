/* SPDX-License-Identifier: MIT */
/*
 * Finds the segments of a folder that a range of time needs, and opens them. One thread uses it at
 * a time. Private to model/record/.
 */
#ifndef LOCKTOP_MODEL_RECORD_FOLDER_READER_H
#define LOCKTOP_MODEL_RECORD_FOLDER_READER_H

#include "model/record/input.h"
#include "model/record/span.h"

struct folder_reader {
	const char *path;
	int fd;
	segment_list segments;
	struct span span;    /* from the earliest start to the end of the newest segment */
	uint64_t latest_end; /* later than that if the clock has stepped back */
	uint64_t bytes;	     /* of the segments that folder_reader_describe() could read */
};

/* Takes ownership of @fd. Call folder_reader_free() even after a failure. */
int folder_reader_open(struct folder_reader *folder, const char *path, int fd, struct error *error);

/* Drops the segments that have nothing within @range. It opens only those at its ends. */
void folder_reader_select(struct folder_reader *folder, struct span range);

/* Describes the machine from the segments' headers, with notes on how they differ. */
int folder_reader_describe(struct folder_reader *folder, struct input_control *control,
			   struct machine *machine, struct error *error);

/* As input_open(), for one of the segments. */
int folder_reader_input(const struct folder_reader *folder, const struct segment *segment,
			struct input *input, struct input_control *control, struct machine *machine,
			struct error *error);

void folder_reader_free(struct folder_reader *folder);

#endif
