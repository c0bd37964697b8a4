/* SPDX-License-Identifier: MIT */
/*
 * Adds to each sample the turns that the hooks have counted, leaving out those that would mislead,
 * and frees the entries of locks that are no longer contended. It runs on the poller's thread.
 */
#ifndef LOCKTOP_BPF_WAITS_TURN_METER_H
#define LOCKTOP_BPF_WAITS_TURN_METER_H

#include "bpf/waits/tracker.h"

/* What the poller remembers of one entry of the hooks' table. */
struct turn_reading {
	uint64_t count, time;
	uint64_t spoiled_until; /* the lock's turns are dropped up to this time */
	uint32_t waits;
	unsigned int rest; /* the number of drains before the hooks count again */
	bool idle;	   /* since the last sweep */
};

/* A zeroed meter is ready. */
struct turn_meter {
	struct turn_reading readings[TURN_ENTRIES];
	unsigned int drains;
	bool in_use; /* some entry is */

	lock_turns batch, stealable_batch;
	lock_turns stealable; /* the interval's turns of locks that can be taken unseen */
	struct idmap index;
};

/* Reads the table. Call it in each drain, after tracker_scan(). */
int turn_meter_read(struct turn_meter *meter, const struct tracker *tracker, uint64_t now);

/* Ends the interval of @sample, which must have its holder samples. */
int turn_meter_report(struct turn_meter *meter, struct sample *sample);

void turn_meter_free(struct turn_meter *meter);

#endif
