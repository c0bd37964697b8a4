/* SPDX-License-Identifier: MIT */
/*
 * The verdict says whether the waiting in a selection matters, and what was not looked at.
 * insights_find() makes it, on the main thread. It is valid as long as the selection.
 */
#ifndef LOCKTOP_MODEL_INSIGHTS_VERDICT_H
#define LOCKTOP_MODEL_INSIGHTS_VERDICT_H

#include "model/insights/statement.h"
#include "model/query/selection.h"

enum verdict_level {
	VERDICT_CALM,
	VERDICT_NOTABLE,
	VERDICT_SEVERE,
};

struct verdict {
	enum verdict_level level;
	struct statement headline; /* one sentence of about 80 columns at most; never empty */
	struct statement detail;   /* the sentences that follow it, if any */
	class_set noted;	   /* the classes with waiting worth noting */
};

void verdict_find(struct verdict *verdict, const struct selection *selection);

static inline bool verdict_notes_class(const struct verdict *verdict, enum wait_class class)
{
	return verdict->noted & CLASS_BIT(class);
}

/* The name of a level in reports, as in "notable". */
const char *verdict_level_name(enum verdict_level level);

#endif
