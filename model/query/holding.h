/* SPDX-License-Identifier: MIT */
/*
 * How the locks of a selection were held: by whom, what the holders were doing, and for how long.
 * Holdings point into the store and are used on the main thread.
 */
#ifndef LOCKTOP_MODEL_QUERY_HOLDING_H
#define LOCKTOP_MODEL_QUERY_HOLDING_H

#include "model/query/holder_weights.h"

/* Fewer ticks or turns than these say too little to be shown. */
#define HOLDING_TICKS_MIN 10
#define HOLDING_TURNS_MIN 10

/* Samples speak for at most this many times the waiting that they stand for. */
#define HOLDING_STRETCH_MAX 3

/* It describes one lock, one holder, or a whole selection. */
struct holding {
	uint64_t time; /* the selected waiting */
	uint64_t lock; /* that all of it was for, or else a fixed id */

	/* A key of the task or readers with the most blame, or NULL if nobody has any. */
	const struct wait_key *holder;
	uint64_t holder_time;
	bool holder_uncertain; /* most of that blame is a guess */

	/* Unless has_states is false, the states add up to the time. */
	bool has_states;
	enum holder_state main_state;
	uint64_t states[HOLDER_STATES];
	/* What was behind most of a state's time, or NULL. */
	const struct name *causes[HOLDER_STATES];
	uint64_t ticks, covered; /* that the states rest on, and the time that those speak for */

	/* These ignore the query's filter, and are 0 unless there is just one lock. */
	uint64_t turn;		/* the mean time of a turn */
	uint64_t untraced_spin; /* estimated from the CPU profile, and in no total */
};

/*
 * Works out the holdings of many groups of waits at once. Start from a zeroed struct, add the
 * groups and their items, and then finish. The holdings are in @all.
 */
struct holdings {
	ARRAY(struct holding) all;
	ARRAY(struct portion) portions; /* one for each lock of each group */
	ARRAY(uint64_t) sums;
	struct idmap portion_index, sum_index;
	struct holder_weights weights;
	int err; /* the first failure, which holdings_finish() returns */
};

/* Returns the new group's index, or IDMAP_NONE for lack of memory. */
uint32_t holdings_add_group(struct holdings *holdings);
void holdings_add_item(struct holdings *holdings, uint32_t group, const struct selected *item);
int holdings_finish(struct holdings *holdings, const struct selection *selection);

/* Leaves @holdings as if zeroed. */
void holdings_free(struct holdings *holdings);

/* One stack in which holders were found running, and the waiting that it stands for. */
struct running_stack {
	uint64_t stack, time;
};

typedef ARRAY(struct running_stack) running_stacks;

/* Replaces @stacks with those of the running holders of a finished @group, heaviest first. */
int holdings_running_stacks(running_stacks *stacks, struct holdings *holdings, uint32_t group);

/* Describes the selected waits of @subject, such as a lock or a holder, or all if it is NULL. */
int holding_of(struct holding *holding, const struct selection *selection,
	       const struct grouping_value *subject);

#endif
