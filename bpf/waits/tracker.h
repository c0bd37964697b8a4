/* SPDX-License-Identifier: MIT */
/*
 * Watches the waits that outlive their generation, from the slots in which they stay until they
 * end.
 */
#ifndef LOCKTOP_BPF_WAITS_TRACKER_H
#define LOCKTOP_BPF_WAITS_TRACKER_H

#include "bpf/sample/builder.h"

struct tracked_wait {
	struct slot slot; /* as last seen, with the holder's stack added */
	uint64_t state;
	uint32_t slot_index; /* among all slots */
	bool seen;

	/* How much of it is in samples. */
	uint64_t until, spin;

	/* Kept by bpf/waits/stale.c. */
	uint64_t next_look, progress;
	unsigned int doubts;
	bool looked;
};

struct tracker {
	struct tracer *tracer;
	struct wait_maps *maps;
	struct sample_builder *builder;
	uint64_t start; /* of tracing; no time before it is counted */
	uint64_t abandoned;
	uint64_t lost_sleepers; /* as of the last report */

	ARRAY(struct tracked_wait) waits;
	struct idmap index; /* by place */
	unsigned int quiet; /* scans since a hook last ran */
};

/* After a switch: copies the slots of earlier generations, and frees those that had ended by @now.
 */
int tracker_scan(struct tracker *tracker, uint64_t now);

/* Adds the waits that the last scan left open, and their time up to @now, to the sample. */
void tracker_report(struct tracker *tracker, uint64_t now);

/* Whether @wait has still not ended, which also proves its lock alive. */
bool tracker_is_open(const struct tracker *tracker, const struct tracked_wait *wait);

/* Frees the slot of a wait whose end was missed. */
void tracker_abandon(struct tracker *tracker, struct tracked_wait *wait);

/* Fills in who holds @wait's lock now. The holder is ID_NONE where that cannot be told. */
void tracker_find_holder(const struct tracker *tracker, const struct tracked_wait *wait,
			 struct wait_labels *labels);

void tracker_free(struct tracker *tracker);

#endif
