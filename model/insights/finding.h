/* SPDX-License-Identifier: MIT */
/*
 * One finding, what it found out about a lock, and the levels that say how grave a finding or the
 * verdict is.
 */
#ifndef LOCKTOP_MODEL_INSIGHTS_FINDING_H
#define LOCKTOP_MODEL_INSIGHTS_FINDING_H

#include "model/data/holder_state.h"
#include "model/insights/statement.h"
#include "model/query/grouping.h"

enum verdict_level {
	VERDICT_CALM,
	VERDICT_NOTABLE,
	VERDICT_SEVERE,
};

enum insight_level {
	INSIGHT_CALM,
	INSIGHT_NOTE,
	INSIGHT_WARNING,
	INSIGHT_ALARM,
};

enum extent {
	EXTENT_UNSAID,
	EXTENT_PARTLY,
	EXTENT_MOSTLY,
	EXTENT_WHOLLY,
};

/* What a sentence said that tasks are blocked on. */
struct blocking {
	uint64_t type, object;
	enum extent of_type, of_object; /* their parts of the blocked time */
};

/* Who keeps a lock from its waiters, and why. A zeroed diagnosis is of no lock. */
struct diagnosis {
	const struct wait_key *key; /* of one of the waits */
	uint64_t lock;
	bool awaited; /* some of those waits are still open */
	bool queued;  /* tasks wait for the lock nearly all the time */

	uint64_t holder;	/* the main one, or ID_NONE if there is none */
	uint64_t holder_cgroup; /* if most of its waiters are in others, or else ID_NONE */
	double holder_share;
	enum extent holder_extent;
	enum extent foreigners; /* the part of its waiters that are in other cgroups */
	bool guessed;

	/* These describe the main holder, or else all holders. */
	bool has_state;
	enum holder_state state; /* the main one */
	enum extent state_extent;
	double shares[HOLDER_STATES];
	const struct name *cause;      /* of the main state, or NULL */
	const struct monitor *monitor; /* or NULL */
};

struct insight {
	const char *rule; /* its name, as in "dominant_lock" */
	enum insight_level level;
	struct grouping_value subject; /* a drill-down to the waits in question, or GROUPING_NONE */
	class_set classes;	       /* of those waits */
	bool repeats;		       /* what the verdict or a more urgent insight says */
	bool advises;
	union {
		struct statement statement;
		struct {
			STATEMENT_MEMBERS;
		};
	};
};

#endif
