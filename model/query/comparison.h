/* SPDX-License-Identifier: MIT */
/*
 * A comparison sets a selection against the same query of a baseline, which is an earlier
 * recording. Give it to table_build() for each row's change, and to trend_find() for the verdict.
 *
 * It is valid as long as its selection, and is used on the main thread. A zeroed comparison is
 * empty. Building it again reuses its memory, and also the baseline's side if that is the same.
 */
#ifndef LOCKTOP_MODEL_QUERY_COMPARISON_H
#define LOCKTOP_MODEL_QUERY_COMPARISON_H

#include "model/base/error.h"
#include "model/query/selection.h"

/* A whole recording, which does not change once it has been read. It has at least one interval. */
struct baseline {
	const char *name;
	struct store store;
	struct error warning; /* why a part of the recording is missing, or empty */
};

struct comparison {
	const struct baseline *baseline; /* NULL if nothing is compared */
	const struct selection *now;
	struct selection before; /* over the whole baseline */
	class_set classes;	 /* those that were asked for, and that both sides traced */

	/*
	 * The baseline cannot tell one thread or call site from another of the same name. These are
	 * the present waits that it cannot tell from the selected ones, and so include those.
	 */
	const struct selection *alike;
	bool lacks_tasks;  /* the baseline has none of the tasks that the filter names */
	bool only_waiting; /* the query wants only open waits, which no vanished row has */

	/* The rest is private. */
	struct selection widened;
	uint64_t before_hash;
};

/* @now is the result of @query. With a NULL @baseline this succeeds, and nothing is compared. */
int comparison_build(struct comparison *comparison, const struct baseline *baseline,
		     const struct selection *now, const struct query *query);
void comparison_free(struct comparison *comparison);

/* The selected waits' share of those that are alike, and so of the baseline's; mostly 1. */
double comparison_share(const struct comparison *comparison);

/* These give the seconds of waiting a second, in those of @classes that are compared. */
double comparison_rate_before(const struct comparison *comparison, class_set classes);
double comparison_rate_now(const struct comparison *comparison, class_set classes);

/* True if one side traced tasks, CPUs or lock types that the other did not. */
bool comparison_scopes_differ(const struct comparison *comparison);

static inline bool comparison_is_on(const struct comparison *comparison)
{
	return comparison && comparison->baseline;
}

static inline bool comparison_covers(const struct comparison *comparison,
				     const struct wait_key *key)
{
	return comparison->classes & CLASS_BIT(wait_key_class(key)) &&
	       !(key->flags & WAIT_LOCK_UNKNOWN);
}

/* @time of @selection's waiting, in seconds a second. */
static inline double comparison_rate(const struct selection *selection, uint64_t time)
{
	return selection->duration ? (double)time / (double)selection->duration : 0;
}

#endif
