/* SPDX-License-Identifier: MIT */
/*
 * The verdict says whether the waiting in a selection matters, and what was not looked at.
 * insights_find() makes it, on the main thread. It is valid as long as the selection.
 */
#ifndef LOCKTOP_MODEL_INSIGHTS_VERDICT_H
#define LOCKTOP_MODEL_INSIGHTS_VERDICT_H

#include "model/insights/finding.h"
#include "model/query/selection.h"

struct verdict {
	enum verdict_level level;
	struct statement headline; /* one sentence of about 80 columns at most; never empty */
	struct statement detail;   /* the sentences that follow it, if any */
	class_set noted;	   /* the classes with waiting worth noting */
	uint32_t signs;		   /* the reasons, as bits of enum sign */
};

struct evidence;

/* @earlier_signs are those of the verdict on the window before, or 0. */
void verdict_find(struct verdict *verdict, struct evidence *evidence, uint32_t earlier_signs);

static inline bool verdict_notes_class(const struct verdict *verdict, enum wait_class class)
{
	return verdict->noted & CLASS_BIT(class);
}

/* The name of a level in reports, as in "notable". */
const char *verdict_level_name(enum verdict_level level);

#endif
