/* SPDX-License-Identifier: MIT */
/*
 * Writes samples into a folder as a series of segments. While the disk is full it drops them, which
 * leaves a gap. After folder_writer_open(), calls run on the recorder's thread. Private to
 * model/record/.
 */
#ifndef LOCKTOP_MODEL_RECORD_FOLDER_WRITER_H
#define LOCKTOP_MODEL_RECORD_FOLDER_WRITER_H

#include "model/base/error.h"
#include "model/record/folder_config.h"
#include "model/record/retention.h"
#include "model/record/writer.h"

struct folder_writer {
	const char *path;
	int folder;   /* locked for as long as it is open */
	bool created; /* by this run */
	struct folder_config config;
	struct retention retention;
	struct writer *writer;
	json_t *header;
	struct segment_origin origin;

	/* The open segment, or else the last one. */
	struct segment segment;
	int fd; /* or -1 */
	struct segment_size size;
	uint64_t start, clock_offset;
	uint64_t last_bytes; /* that its last interval took */

	int pause_cause; /* why samples are being dropped, or 0 */
	bool short_of_room;
	char *_Atomic news; /* a sentence for the user, which any thread may take */
};

/*
 * Creates the folder if need be, and locks it. Fails with -EBUSY if another recorder has it. It
 * borrows @path. Call folder_writer_free() even after a failure.
 */
int folder_writer_open(struct folder_writer *folder, const char *path,
		       const struct folder_config *config);

/* These are like their namesakes in writer.h. The first borrows @writer and @header. */
int folder_writer_start(struct folder_writer *folder, struct writer *writer, json_t *header);
int folder_writer_add(struct folder_writer *folder, const struct sample *sample);
int folder_writer_sync(struct folder_writer *folder);
int folder_writer_end(struct folder_writer *folder);

/* Removes the folder if this run created it and it is still empty. */
void folder_writer_free(struct folder_writer *folder);

#endif
