/* SPDX-License-Identifier: MIT */
/*
 * Insights are the findings about a selection that deserve a sentence. Each comes from one rule in
 * insight.c.
 *
 * An insight is a pattern with facts to fill in, so that it can be shown as words or as numbers. It
 * points into the store, is valid as long as the selection, and is used on the main thread.
 */
#ifndef LOCKTOP_MODEL_INSIGHTS_INSIGHT_H
#define LOCKTOP_MODEL_INSIGHTS_INSIGHT_H

#include "model/insights/verdict.h"

#define INSIGHTS_MAX 12

enum insight_level {
	INSIGHT_CALM,
	INSIGHT_NOTE,
	INSIGHT_WARNING,
	INSIGHT_ALARM,
};

struct insight {
	const char *rule; /* its name, as in "dominant_lock" */
	enum insight_level level;
	struct grouping_value subject; /* a drill-down to the waits in question, or GROUPING_NONE */
	union {
		struct statement statement;
		struct {
			STATEMENT_MEMBERS;
		};
	};
};

/* There is nothing to free. */
struct insights {
	struct verdict verdict;
	struct insight items[INSIGHTS_MAX]; /* the most urgent comes first */
	size_t count;
};

/*
 * Judges the classes of @selection, so give it all that the user asked for, even if fewer are on
 * display. @insights must be zeroed, or hold the previous result: if that is of the moment before,
 * what it found stays until it is clearly over. Takes time in proportion to the selection's keys.
 * Returns 0 or -ENOMEM.
 */
int insights_find(struct insights *insights, const struct selection *selection);

/* The name of the rule at @index, from the most urgent on, or NULL after the last rule. */
const char *insight_rule_name(size_t index);

/* The name of a level in reports, as in "warning". */
const char *insight_level_name(enum insight_level level);

#endif
