/* SPDX-License-Identifier: MIT */
/*
 * The waits that match a query, added up by key. Any number of tables can be built from one
 * selection, and they all have its totals.
 *
 * A selection points into its store, is valid until the store changes, and is used on the main
 * thread. A zeroed selection is empty, and building it again reuses its memory.
 */
#ifndef LOCKTOP_MODEL_QUERY_SELECTION_H
#define LOCKTOP_MODEL_QUERY_SELECTION_H

#include "model/query/filter.h"
#include "model/query/grouping.h"

#define SPAN_LAST_INTERVAL UINT64_C(0)
#define SPAN_SINCE_START UINT64_MAX

/* Which waits to select. A query borrows what it points to. */
struct query {
	/* The window ends with the last interval that ends by this time; 0 means the newest. */
	uint64_t end;
	uint64_t span;	       /* the length of the window, rounded to whole intervals */
	class_set classes;     /* 0 for all */
	struct filter *filter; /* or NULL */
	const struct grouping_value *steps; /* the drill-down: all must match */
	size_t step_count;
	/* Select only keys with an open wait, including those with WAIT_LOCK_UNKNOWN. */
	bool only_waiting;
	/* A further test that each key must pass, or NULL. */
	bool (*test)(const struct store *store, const struct wait_key *key, void *context);
	void *context;
};

/*
 * These mark a figure as a lower bound, because it comes from a wait with WAIT_AT_LEAST. They share
 * one word with enum wait_flag.
 */
enum figure_flag {
	FIGURE_MAX_AT_LEAST = 1 << 8,
	FIGURE_MIN_AT_LEAST = 1 << 9,
	FIGURE_OLDEST_AT_LEAST = 1 << 10,
	FIGURES_AT_LEAST = FIGURE_MAX_AT_LEAST | FIGURE_MIN_AT_LEAST | FIGURE_OLDEST_AT_LEAST,
};

/* The tally counts open waits too, with their age as their length. */
struct figures {
	struct tally tally;
	uint64_t oldest; /* the age of the oldest open wait */
	uint32_t waiting;
	class_set classes; /* those of the waits */
	uint32_t flags;	   /* each enum wait_flag that any of the waits has, and enum figure_flag */
};

/* An item of a selection: one key and the sum of its waits. */
struct selected {
	const struct wait_key *key;
	struct figures figures;
};

struct selection {
	const struct store *store;
	const struct interval *first, *last; /* NULL while the store has no interval */
	uint64_t duration;		     /* of the intervals, without any gaps between them */
	class_set classes;		     /* those that the query asks for, traced or not */
	const struct filter *filter;	     /* the query's, or NULL */
	struct figures totals[WAIT_CLASSES];
	struct figures total; /* their sum; where classes overlap, that time counts twice */
	struct losses lost;   /* that may be of these classes, whatever the filter */
	/* The number of waits left out only because they lost the detail that the query needs. */
	uint64_t undecided;
	bool by_stack; /* the query depends on stacks, so its figures can be estimates */
	bool filtered; /* the query or the collection leaves some of the machine's waits out */
	ARRAY(struct selected) items;

	/*
	 * The index in items for each key of the store and each open wait of the last interval, or
	 * IDMAP_NONE if it is not selected.
	 */
	ARRAY(uint32_t) item_of_key;
	ARRAY(uint32_t) item_of_open;
};

/* One of the longest waits. Only the longest wait of each key in each interval is known. */
struct long_wait {
	const struct wait_key *key;
	uint64_t length;
	uint64_t wall; /* a time during the wait, since the epoch */
	bool open;
};

int selection_build(struct selection *selection, const struct store *store,
		    const struct query *query);
void selection_free(struct selection *selection);

/* Fills @waits with up to @room waits, longest first, and returns how many. */
size_t selection_longest(const struct selection *selection, struct long_wait *waits, size_t room);

/* The waiting time of the selected keys of @class within @interval, for graphs. */
uint64_t selection_time_in(const struct selection *selection, const struct interval *interval,
			   enum wait_class class);

/* The oldest selected open wait whose lock is known, or NULL. It points into the last interval. */
const struct open_wait *selection_oldest_wait(const struct selection *selection);

/* True if @figures are estimates, since spins were sampled or the query needs estimated stacks. */
bool selection_estimates(const struct selection *selection, const struct figures *figures);

static inline bool selection_is_estimate(const struct selection *selection)
{
	return selection_estimates(selection, &selection->total);
}

static inline void figures_merge(struct figures *into, const struct figures *from)
{
	bool first = !into->tally.count;
	uint32_t taken = 0;

	if (from->tally.count && (first || from->tally.max > into->tally.max))
		taken |= FIGURE_MAX_AT_LEAST;
	if (from->tally.count && (first || from->tally.min < into->tally.min))
		taken |= FIGURE_MIN_AT_LEAST;
	if (from->oldest > into->oldest) {
		into->oldest = from->oldest;
		taken |= FIGURE_OLDEST_AT_LEAST;
	}
	tally_merge(&into->tally, &from->tally);
	into->waiting += from->waiting;
	into->classes |= from->classes;
	into->flags =
		(into->flags & ~taken) | (from->flags & (taken | ~(uint32_t)FIGURES_AT_LEAST));
}

#endif
