/* SPDX-License-Identifier: MIT */
/*
 * Watches the waits that outlive their generation, from the slots in which they stay until they
 * end.
 */
#ifndef LOCKTOP_BPF_WAITS_TRACKER_H
#define LOCKTOP_BPF_WAITS_TRACKER_H

#include "bpf/sample/builder.h"

struct watched {
	struct slot slot; /* as last seen, with the holder's stack added */
	uint64_t state;
	uint32_t place; /* among all slots */
	bool seen;

	/* How much of it is in samples. */
	uint64_t until, spin;

	/* Kept by bpf/waits/stale.c. */
	uint64_t next_look, progress;
	unsigned int doubts;
	bool looked;
};

struct watch {
	struct tracer *tracer;
	struct tables *tables;
	struct harvest *harvest;
	uint64_t start; /* of tracing; no time before it is counted */
	uint64_t abandoned;
	uint64_t lost_sleepers; /* as of the last report */

	ARRAY(struct watched) waits;
	struct idmap index; /* by place */
	unsigned int quiet; /* scans since a hook last ran */
};

/* After a switch: copies the slots of earlier generations, and frees those that had ended by @now.
 */
int watch_scan(struct watch *watch, uint64_t now);

/* Adds the waits that the last scan left open, and their time up to @now, to the sample. */
void watch_report(struct watch *watch, uint64_t now);

/* Whether @wait has still not ended, which also proves its lock alive. */
bool watch_is_open(const struct watch *watch, const struct watched *wait);

/* Frees the slot of a wait whose end was missed. */
void watch_abandon(struct watch *watch, struct watched *wait);

/* Fills in who holds @wait's lock now. The holder is ID_NONE where that cannot be told. */
void watch_find_holder(const struct watch *watch, const struct watched *wait,
		       struct wait_labels *labels);

void watch_free(struct watch *watch);

#endif
