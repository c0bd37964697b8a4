/* SPDX-License-Identifier: MIT */
/*
 * Tells whom to blame for a wait, from the holders that the sampler's ticks found during one drain.
 * The hooks note only a wait's first holder, and none if the lock was then changing hands. It runs
 * on the poller's thread.
 */
#ifndef LOCKTOP_BPF_WAITS_BLAME_H
#define LOCKTOP_BPF_WAITS_BLAME_H

#include "bpf/progs/shared/holder_tick.h"
#include "bpf/sample/builder.h"

/* The lists that a sighting is on, each in order of time. */
enum sighting_list {
	SIGHTINGS_OF_LOCK, /* one for each tick */
	SIGHTINGS_OF_WAITER,
	SIGHTING_LISTS
};

/* An observation that found a holder. */
struct sighting {
	struct holder_observation seen;
	uint64_t time;		       /* by the hooks' clock */
	uint32_t next[SIGHTING_LISTS]; /* an index, or IDMAP_NONE */
	uint32_t last[SIGHTING_LISTS]; /* the same, kept in the first of a list */
	bool followed;		       /* its wait has a slot, and is not part of a row */
};

/* A zeroed one has no sightings. */
struct blame {
	ARRAY(struct sighting) sightings;
	struct idmap lists; /* the first sighting of each */
};

/* Replaces the sightings with those of a drain's @count @ticks, which are in order. */
int blame_read(struct blame *blame, const struct holder_tick *ticks, size_t count);

/*
 * The first sighting of a holder that kept the wait in @slot waiting, between its start and @end,
 * and the next one after @sighting. They return NULL if there is no more.
 */
const struct sighting *blame_first(struct blame *blame, const struct slot *slot, uint64_t end);
const struct sighting *blame_next(const struct blame *blame, const struct slot *slot, uint64_t end,
				  const struct sighting *sighting);

/* Makes the holder of @sighting that of @labels, without a stack. */
void blame_assign(struct wait_labels *labels, const struct sighting *sighting);

/*
 * Like builder_add(), but divides ended @waits among the holders that they were seen behind. Call
 * blame_first() beforehand for all waits that have a slot, so that their sightings are left out.
 */
void blame_add_waits(const struct blame *blame, struct sample_builder *builder,
		     const struct wait_labels *labels, const struct sample_entry *waits,
		     uint64_t weight);

void blame_free(struct blame *blame);

#endif
