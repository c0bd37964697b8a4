/* SPDX-License-Identifier: MIT */
/*
 * Insights are the verdict on a selection, and the findings about it that deserve a sentence. Each
 * finding comes from one rule in insight.c.
 *
 * They point into the store, are valid as long as the selection, and are used on the main thread.
 */
#ifndef LOCKTOP_MODEL_INSIGHTS_INSIGHT_H
#define LOCKTOP_MODEL_INSIGHTS_INSIGHT_H

#include "model/insights/verdict.h"

#define INSIGHTS_MAX 24

/* There is nothing to free. */
struct insights {
	struct verdict verdict;
	/*
	 * People are shown the first @count, of which the most urgent comes first. The others,
	 * up to @total, say nothing new and are for programs.
	 */
	struct insight items[INSIGHTS_MAX];
	size_t count, total;

	/* For the next call: when the window ended, and each rule's bit and diagnosis if it fired.
	 */
	uint64_t end;
	uint32_t fired;
	struct diagnosis diagnoses[INSIGHTS_MAX];
	struct blocking blocking;
	enum wait_class leading; /* the class whose dominant lock was told of first */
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
