/* SPDX-License-Identifier: MIT */
/*
 * What the verdict and the rules work from. It lasts for one call of insights_find(), on the main
 * thread.
 */
#ifndef LOCKTOP_MODEL_INSIGHTS_EVIDENCE_H
#define LOCKTOP_MODEL_INSIGHTS_EVIDENCE_H

#include "model/insights/finding.h"
#include "model/insights/top_groups.h"
#include "model/insights/wait_graph.h"

/* A conclusion stays until its figures fall below this part of their thresholds. */
#define THRESHOLD_KEPT 0.6

/* Open waits that have lasted for seconds. */
struct stuck_waits {
	uint64_t count;
	const struct open_wait *oldest;
};

struct evidence {
	const struct selection *selection;
	class_set classes; /* those that were both asked for and traced */
	bool hides_waits;  /* a filter leaves out some waits of the tasks in scope */

	uint64_t weightless; /* the blocked time that wait_has_weight() leaves out */

	/* CPU time plus the time asleep in the selected waits, or 0 if that is not known. */
	uint64_t active;
	uint64_t untraced_sleep; /* the other sleep of the tasks that wake often, if known */
	unseen_set unseen;	 /* the programs in scope whose locks cannot be seen */
	uint64_t untraced_spin;	 /* the CPU time in lock code, if far above the traced spins */
	/* The selected lock with the most untraced spinning. Its spin is that, and not the traced.
	 */
	struct wait_group spun_on;

	uint64_t stuck_age; /* the least that counts as stuck */
	struct stuck_waits on_locks;
	struct stuck_waits blocked;   /* whether or not their class was asked for */
	struct stuck_waits frozen;    /* of any age, for a thaw; on_locks leaves these out */
	struct stuck_waits abandoned; /* for a lock whose owner is gone; on_locks has these too */

	struct wait_graph graph;
	const struct chain *deadlock;	    /* the first that a selected wait is part of, or NULL */
	const struct open_wait *deadlocked; /* that wait */

	/* The verdict sets these. */
	class_set matter;	/* the classes with enough waiting for its causes to matter */
	bool all_clear;		/* it says that locks are not the problem */
	bool spins_unseen;	/* untraced_spin is enough to matter */
	bool lock_spins_unseen; /* the untraced spinning on spun_on is */
	bool told_of_blocking;	/* it says what tasks are blocked on */

	/* One for each rule. That of the rule being tried starts as it was the last time. */
	struct diagnosis *diagnoses, *diagnosis;
	const struct wait_key *advised; /* of the lock whose holder got advice, or NULL */

	struct blocking *blocking; /* starts as it was the last time */

	double leeway; /* THRESHOLD_KEPT while a rule that fired last time is tried, or else 1 */
	int err;
};

/* @was_stuck says that tasks were stuck in the window before. A failure sets evidence->err. */
void evidence_gather(struct evidence *evidence, const struct selection *selection, bool was_stuck);
void evidence_free(struct evidence *evidence);

/* As top_groups_find(). After a failure there are no groups. */
struct top_groups evidence_groups(struct evidence *evidence, class_set classes,
				  group_id_fn *group_id, uint64_t argument);

/* The sum of the selected waits of @classes, without the time that has no weight. */
struct tally evidence_total(const struct evidence *evidence, class_set classes);

/* The drill-down to the lock view's row that has @key. */
static inline struct grouping_value evidence_lock_row(const struct evidence *evidence,
						      const struct wait_key *key)
{
	return (struct grouping_value){ GROUPING_LOCK, grouping_of(evidence->selection->store, key,
								   GROUPING_LOCK) };
}

static inline double share_of(uint64_t part, uint64_t whole)
{
	return whole ? (double)part / (double)whole : 0;
}

/* @time as a share of what all CPUs have in the window. */
double evidence_share_of_cpus(const struct evidence *evidence, uint64_t time);

/* The threshold for a part of a finding, which may have been @reached the last time. */
static inline double threshold_after(double threshold, bool reached)
{
	return reached ? threshold * THRESHOLD_KEPT : threshold;
}

/* The word for @share. Near the border between two words, the @earlier one stays. */
enum extent evidence_extent(double share, enum extent earlier);

/* The largest group, unless the one with the id @earlier is nearly as large. */
struct wait_group evidence_keep(struct top_groups top, uint64_t earlier);

/* Rules compare with their thresholds through this, so that they do not flicker. */
static inline bool evidence_reaches(const struct evidence *evidence, double value, double threshold)
{
	return value >= threshold * evidence->leeway;
}

#endif
