/* SPDX-License-Identifier: MIT */
/*
 * A report is one window of waits, ready to be written in any format, on the main thread. It points
 * into its store, and is valid until the store changes. Building a report again reuses its memory.
 */
#ifndef LOCKTOP_TUI_REPORT_REPORT_H
#define LOCKTOP_TUI_REPORT_REPORT_H

#include <stdio.h>

#include "model/insights/insight.h"
#include "model/insights/trend.h"
#include "model/query/profile.h"
#include "tui/cli/options.h"
#include "tui/format/notes.h"
#include "tui/report/series.h"

struct report {
	const struct options *options;
	const struct store *store;
	const struct baseline *baseline; /* or NULL */
	FILE *out;
	uint64_t written; /* how many reports the run has written before this one */

	class_set classes;	    /* those that the options ask for and that were traced */
	struct selection selection; /* it covers at least one interval */
	struct selection parts[WAIT_CLASSES]; /* see report_part() */
	struct selection now; /* the open waits of every class, and those for an unknown lock */
	/* Those of the selection and of its parts. They are off without a baseline. */
	struct comparison comparison, part_comparisons[WAIT_CLASSES];
	struct trend trend;
	struct notes notes;
	struct insights insights;
	struct profile profile;
	struct series_set series; /* the counters of OpenMetrics, kept across reports */
};

int report_build(struct report *report, struct filter *filter, uint64_t span);
void report_free(struct report *report);

/* The waits of one of the classes that the options ask for. */
const struct selection *report_part(const struct report *report, enum wait_class class);

/* The comparison of the report's selection or of one of its parts, or NULL for any other. */
const struct comparison *report_comparison(const struct report *report,
					   const struct selection *selection);

/* Builds a table with all waits in one row, and its histogram. Without waits it has no row. */
int report_total(const struct selection *selection, struct table *table);

/* Whether only a sample of the spins was timed. A note says so, and --all-stacks is no remedy. */
static inline bool report_is_sampled(const struct report *report)
{
	return report->selection.total.flags & WAIT_SAMPLED;
}

/* Which waits can have estimated stacks, for a sentence. Of kernel locks, only spins can. */
static inline const char *report_estimated_noun(const struct report *report)
{
	return report->options->classes == CLASS_BIT(CLASS_KERNEL) ? "spins" : "waits";
}

/* Returns how many of the hottest functions or stacks in @lines are to be printed. */
size_t report_hot_count(const struct report *report, const profile_lines *lines);

/* Looks up a name. It never returns NULL: the text of an unknown name is NULL instead. */
const struct name *report_name(const struct report *report, enum name_kind kind, uint64_t id);

#endif
