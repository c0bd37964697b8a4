/* SPDX-License-Identifier: MIT */
/*
 * Joins segments into one recording. The monotonic clock starts again at each boot, so samples are
 * shifted onto one timeline, on which time that was not recorded is a gap between two of them. Ids
 * are reused too, so those of each boot and run are kept apart. One thread uses it at a time.
 * Private to model/record/.
 */
#ifndef LOCKTOP_MODEL_RECORD_SPLICE_H
#define LOCKTOP_MODEL_RECORD_SPLICE_H

#include "model/record/decoder_parts.h"

/* A zeroed one is ready for the first segment. */
struct splice {
	struct segment_origin first, current;
	bool begun;
	bool new_segment; /* no sample of the current segment has been placed */
	uint64_t shift;

	/* The last sample that was placed. */
	uint64_t boot, end, wall;

	uint64_t gaps, gap_time;
};

/* Call this after @decoder has read a segment's header. */
void splice_begin_segment(struct splice *splice, struct decoder *decoder);

/* Shifts an interval, and notes a gap, reboot or step of the clock before it. Returns 0 or -ENOMEM.
 */
int splice_place(struct splice *splice, struct sample *sample);

#endif
