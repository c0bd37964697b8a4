/* SPDX-License-Identifier: MIT */
/*
 * Follows the waits that outlive their generation. Such a wait stays in its slot until it ends, and
 * each sample gets the part of its time that passed in that interval. It runs on the poller's
 * thread.
 */
#ifndef LOCKTOP_BPF_WAITS_TRACKER_H
#define LOCKTOP_BPF_WAITS_TRACKER_H

#include "bpf/waits/blame.h"
#include "bpf/waits/futex_sites.h"

struct tracked_wait {
	struct slot slot; /* a copy from the last scan, with the holder that is blamed now */
	uint64_t state;
	uint32_t slot_index;
	bool seen; /* in the scan that is under way */

	/* Samples already hold the wait's time up to @until, of which @spin was spinning. */
	uint64_t until, spin;

	/* The blame has been with the present holder since @blamed_at. */
	uint64_t blamed_at;
	bool sighted, moved; /* a tick has found a holder; one has changed the blame */

	/* Of the earlier holders, the one that kept the blame for longest. */
	struct {
		uint64_t length;
		struct wait_key key;
		struct task_label label;
	} longest;

	/* bpf/waits/stale.c keeps these. @progress is a count that stays fixed during a wait. */
	uint64_t next_check, progress;
	unsigned int failed_checks;
	bool checked;

	uint64_t next_owner_read; /* bpf/waits/user_owners.c keeps this */
};

struct tracker {
	struct tracer *tracer;
	struct wait_maps *maps;
	struct sample_builder *builder;
	uint64_t start;		/* of tracing; no time before it is counted */
	uint64_t abandoned;	/* waits whose end was missed */
	uint64_t lost_sleepers; /* as of the last report */

	struct blame blame;
	struct futex_sites sites;
	ARRAY(struct tracked_wait) waits;
	struct idmap index;	  /* of those, by slot index */
	unsigned int quiet_scans; /* since a hook last ran or a wait was open */
	unsigned int put_off;	  /* slots that the last scan left for later */
	unsigned int reviews;	  /* costly ones in this scan, which the sources count */
};

/*
 * Copies the slots of earlier generations, and moves their blame to the holders that were sighted.
 * Waits that had ended by @now are counted and freed.
 */
int tracker_scan(struct tracker *tracker, uint64_t now);

/* Adds ended waits to the sample, or holds them back. As a row_receiver, it takes a tracker. */
void tracker_add_waits(void *context, const struct wait_labels *labels,
		       const struct sample_entry *waits, uint64_t weight);

/* Adds the waits that the last scan left open, and their time up to @now, to the sample. */
void tracker_report(struct tracker *tracker, uint64_t now);

/*
 * The wait for @turn, which counts from 0. The first wait varies with @now, so that work which is
 * cut short after a few waits reaches all of them in time.
 */
static inline struct tracked_wait *tracker_in_turn(const struct tracker *tracker, size_t turn,
						   uint64_t now)
{
	return &tracker->waits.items[(hash_add(HASH_SEED, now) / 2 + turn) % tracker->waits.count];
}

/* Whether @wait has still not ended, which also proves that its lock still exists. */
bool tracker_is_open(const struct tracker *tracker, const struct tracked_wait *wait);

/* Frees the slot of a wait whose end was missed. */
void tracker_abandon(struct tracker *tracker, struct tracked_wait *wait);

/* Fills in who holds @wait's lock now. The holder is ID_NONE where that is not known. */
void tracker_find_holder(const struct tracker *tracker, const struct tracked_wait *wait,
			 struct wait_labels *labels);

void tracker_free(struct tracker *tracker);

#endif
