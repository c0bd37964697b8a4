/* SPDX-License-Identifier: MIT */
/*
 * A report is one window of waits, ready to be written in any format. It points into its store,
 * and is valid until that changes. Building one again reuses its memory.
 */
#ifndef LOCKTOP_TUI_REPORT_REPORT_H
#define LOCKTOP_TUI_REPORT_REPORT_H

#include <stdio.h>

#include "model/insights/insight.h"
#include "model/query/profile.h"
#include "tui/cli/options.h"
#include "tui/format/notes.h"
#include "tui/report/series.h"

struct report {
	const struct options *options;
	const struct store *store;
	FILE *out;
	uint64_t written; /* reports that went before this one */

	struct selection selection; /* it always has an interval */
	struct selection now;	    /* only what is waiting at the end, unproven waits included */
	struct notes notes;
	struct insights insights;
	struct profile profile;
	struct series_set series; /* the one thing that carries over from earlier reports */
};

/* Columns that measure a row and then those that identify it, with the final COLUMN_END. */
#define REPORT_COLUMNS_MAX (COLUMNS + 1)

int report_build(struct report *report, struct filter *filter, uint64_t span);
void report_free(struct report *report);

/* Builds a view as the options sort and split it, with histograms, and cuts it to --entries. */
int report_table(const struct report *report, enum view_id view, struct table *table);

/*
 * Lists the fields that were asked for or else the @usual ones, then the column of a split, and
 * then what is still missing of @identity.
 */
void report_columns(const struct report *report, const enum column_id *usual,
		    const enum column_id *identity, enum column_id list[REPORT_COLUMNS_MAX]);

/* Adds to @list what formats for programs have in @view, unless fields are asked for. */
void report_add_measures(enum view_id view, enum column_id list[REPORT_COLUMNS_MAX]);

/* Adds to @list those of @wanted that some row of @table has a value for. */
void report_add_known(const struct table *table, const enum column_id *wanted,
		      enum column_id list[REPORT_COLUMNS_MAX]);

/* All of the report's waits as one row, with its histogram. There is no row without waits. */
int report_whole(const struct report *report, struct table *table);

/* How many of the hottest functions or stacks are listed. */
static inline size_t report_hot_lines(const struct report *report)
{
	return report->options->entries ?: 20;
}

/* The first task that is blocked for no proven reason, or the one @after that, or NULL. */
const struct open_wait *report_next_blocked(const struct report *report,
					    const struct open_wait *after);

/* The qualities that hold for @row, such as "estimated". Returns how many. */
#define REPORT_MARKS_MAX 4
size_t report_marks(const struct row *row, const char *marks[REPORT_MARKS_MAX]);

/* What must precede the text @clean, lest a spreadsheet run it as a formula, even in quotes. */
const char *report_formula_guard(const char *clean);

/* A name that a key refers to. Its text is NULL where unknown, and it is never NULL itself. */
const struct name *report_name(const struct report *report, enum name_kind kind, uint64_t id);

#endif
