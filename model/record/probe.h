/* SPDX-License-Identifier: MIT */
/*
 * Learns about a recording in a regular file from its two ends, without decoding it or moving the
 * file's offset. Any thread may call these. Private to model/record/.
 */
#ifndef LOCKTOP_MODEL_RECORD_PROBE_H
#define LOCKTOP_MODEL_RECORD_PROBE_H

#include "model/record/segment.h"
#include "model/record/span.h"

struct extent {
	struct span span;      /* from the first interval's start to the last one's end */
	uint64_t length;       /* the same on the monotonic clock */
	uint64_t clock_offset; /* at the last interval */
	bool complete;	       /* it has its last line */
};

/* Returns false if no interval can be read. */
bool probe_extent(int fd, struct extent *extent);

/* Returns false, with @origin zeroed, if the header cannot be read. */
bool probe_origin(int fd, struct segment_origin *origin);

/* Finds the first interval after a damaged start. Returns false if none can be read. */
bool probe_past_damage(int fd, struct span *interval);

#endif
