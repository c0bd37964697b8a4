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

#include "model/query/selection.h"

#define INSIGHTS_MAX 12
#define INSIGHT_FACTS_MAX 10

enum insight_level {
	INSIGHT_CALM,
	INSIGHT_NOTE,
	INSIGHT_WARNING,
	INSIGHT_ALARM,
};

enum fact_kind {
	FACT_COUNT,
	FACT_TIME,
	FACT_SHARE,
	FACT_TEXT,
	/* For these kinds the number is an id, which may be a fixed id or have no name. */
	FACT_LOCK,
	FACT_TASK,
	FACT_CGROUP,
};

struct fact {
	enum fact_kind kind;
	union {
		uint64_t number;
		double share;
		const char *text;
	};
	char name[24];
};

struct insight {
	const char *rule; /* its name, as in "dominant_lock" */
	enum insight_level level;
	struct grouping_value subject; /* a drill-down to the waits in question, or GROUPING_NONE */
	char pattern[512];	       /* with "{}" for each fact in turn */
	struct fact facts[INSIGHT_FACTS_MAX];
	size_t fact_count;
};

/* The most urgent comes first. There is nothing to free. */
struct insights {
	struct insight items[INSIGHTS_MAX];
	size_t count;
};

/* Takes time in proportion to the selection's keys. Returns 0 or -ENOMEM. */
int insights_find(struct insights *insights, const struct selection *selection);

/* The name of the rule at @index, from the most urgent on, or NULL after the last rule. */
const char *insight_rule_name(size_t index);

/* The name of a level in reports, as in "warning". */
const char *insight_level_name(enum insight_level level);

#endif
