/* SPDX-License-Identifier: MIT */
/*
 * Finds out who keeps a lock from its waiters and why, and says so. A rule has one diagnosis, in
 * evidence->diagnosis, and what that concluded the last time stays until it is clearly over.
 */
#ifndef LOCKTOP_MODEL_INSIGHTS_DIAGNOSIS_H
#define LOCKTOP_MODEL_INSIGHTS_DIAGNOSIS_H

#include "model/insights/evidence.h"

/* Covers the selected waits for @lock, a group by PART_LOCK, over the whole window. */
const struct diagnosis *diagnosis_of_lock(struct evidence *evidence, const struct wait_group *lock);

/* The same for all user locks with one @label, a group by GROUPING_LOCK_NAME. */
const struct diagnosis *diagnosis_of_label(struct evidence *evidence,
					   const struct wait_group *label);

/* These cover all the locks that the holder of @key held, or any task of that holder's cgroup. */
const struct diagnosis *diagnosis_of_holder(struct evidence *evidence, const struct wait_key *key);
const struct diagnosis *diagnosis_of_cgroup(struct evidence *evidence, const struct wait_key *key);

/* Covers the last moments of @wait, which need not be selected, and its present holder. */
const struct diagnosis *diagnosis_of_wait(struct evidence *evidence, const struct open_wait *wait);

/* Says ", held by a[1]" if there is a main holder. */
void diagnosis_say_holder(struct statement *statement, const struct diagnosis *diagnosis);

/*
 * Says ", which is waiting for I/O on sda" after the holder's name, or a sentence such as ". Its
 * holders are running" without its full stop. Says nothing if the state is not known.
 */
void diagnosis_say_state(struct statement *statement, const struct diagnosis *diagnosis);

#endif
