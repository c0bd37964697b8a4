/* SPDX-License-Identifier: MIT */
/*
 * Keeps the segments of a folder within limits, by deleting the oldest. It deletes only a regular
 * file whose header says that it was written as a segment under that very name or, if the header is
 * damaged, that goes on with an interval from the time in its name.
 *
 * Time is the time that was recorded, so that neither a step of the clock nor a machine that was
 * off for a week empties the folder. The recorder's thread makes these calls. Private to
 * model/record/.
 */
#ifndef LOCKTOP_MODEL_RECORD_RETENTION_H
#define LOCKTOP_MODEL_RECORD_RETENTION_H

#include "model/record/segment.h"

struct segment_size {
	uint64_t time, bytes;
};

struct retained_segment {
	struct segment segment;
	struct segment_size size;
};

/* To start, zero the struct and set @folder and @limit. */
struct retention {
	int folder;
	struct segment_size limit; /* 0 for none; without any, nothing is tracked or deleted */

	ARRAY(struct retained_segment) closed; /* oldest first */
	struct segment_size total;	       /* of those */
	uint64_t peak_bytes;
	int failure;		   /* of the last deletion that failed, or 0 */
	struct segment unreadable; /* the last that was spared since nothing in it can be read */
};

/* Both return 0 or -ENOMEM. The first takes over what earlier runs wrote among @found. */
int retention_adopt(struct retention *retention, const segment_list *found);
int retention_add(struct retention *retention, const struct segment *segment,
		  struct segment_size size);

/* Deletes what is beyond the limits, once the open segment has the size @open. */
void retention_prune(struct retention *retention, struct segment_size open);

/*
 * Deletes the oldest segment because the disk is full, and returns whether it did. Half of the most
 * that the folder has held is spared, since whatever fills the disk may be what is worth a look.
 */
bool retention_make_room(struct retention *retention);

void retention_free(struct retention *retention);

#endif
