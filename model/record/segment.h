/* SPDX-License-Identifier: MIT */
/*
 * A segment is one of the whole recordings in a folder. Its name tells a reader whether it can hold
 * a given time, and its header tells where it came from. Any thread may make these calls. Private
 * to model/record/.
 */
#ifndef LOCKTOP_MODEL_RECORD_SEGMENT_H
#define LOCKTOP_MODEL_RECORD_SEGMENT_H

#include <jansson.h>
#include <stdbool.h>

#include "model/base/array.h"
#include "model/base/clock.h"

#define SEGMENT_NAME_MAX 64

/* A change of the wall clock by more than this is a step, and starts a new segment. */
#define SEGMENT_STEP_MIN SECOND
/* How far a segment's last interval may reach beyond its length. */
#define SEGMENT_OVERRUN_MAX (500 * MILLISECOND)

struct segment {
	char name[SEGMENT_NAME_MAX]; /* such as locktop-000042-20261225T031000Z-600s.zst */
	uint64_t number;	     /* orders the segments, whatever the clock did */
	uint64_t start;		     /* on the wall clock, in whole seconds */
	uint64_t length;	     /* the most that it may last, in whole seconds */
};

typedef ARRAY(struct segment) segment_list;

/* The header's member "origin". It is all zeros for a recording that is no segment. */
struct segment_origin {
	char file[SEGMENT_NAME_MAX]; /* the name under which it was written */
	uint64_t boot, run;
};

/* Rounds @start down and @length up. */
struct segment segment_make(uint64_t number, uint64_t start, uint64_t length);

/* A time on the wall clock that no interval of @segment reaches. */
static inline uint64_t segment_latest_end(const struct segment *segment)
{
	return segment->start + SECOND + segment->length + SEGMENT_OVERRUN_MAX + SEGMENT_STEP_MIN;
}

/* Appends what is named like a segment in @folder, oldest first. Returns 0 or a negative errno. */
int segment_list_read(segment_list *segments, int folder);

/* Opens a regular file for reading. Returns its descriptor or a negative errno value. */
int segment_open(int folder, const struct segment *segment);

/* Returns 0 or -ENOMEM. */
int segment_origin_write(json_t *header, const struct segment_origin *origin);
void segment_origin_read(json_t *header, struct segment_origin *origin);

/* The writer marks its open segment, so that a reader does not take it for one that was cut off. */
void segment_mark_growing(int fd);
bool segment_is_growing(int fd);

#endif
