/* SPDX-License-Identifier: MIT */
/*
 * Names a row in one phrase, for a breadcrumb, a heading or a short list.
 */
#ifndef LOCKTOP_TUI_FORMAT_TITLE_H
#define LOCKTOP_TUI_FORMAT_TITLE_H

#include "model/query/table.h"
#include "tui/format/text.h"

/* Fills and returns @out, as in "postgres[811]". The text is not cleaned. */
const char *title_of(char out[TEXT_MAX], const struct table *table, const struct row *row);

/* The same, but a lock that people know by a label has its name or else its address. */
const char *title_for_programs(char out[TEXT_MAX], const struct table *table,
			       const struct row *row);

/* True for the lock view's rows of file locks and blocked waits, as in "flock  /run/job.lock". */
bool title_leads_with_type(const struct row *row);

/* Returns the noun for the rows of a grouping, such as "task". */
const char *title_noun(enum grouping grouping);

/* Returns what follows the name of a cgroup that has been removed, or "". */
static inline const char *title_gone(const struct row *row)
{
	return row->value.grouping == GROUPING_CGROUP && row->name && row->name->gone ? " (gone)" :
											"";
}

#endif
