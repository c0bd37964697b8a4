/* SPDX-License-Identifier: MIT */
/*
 * One table of the HTML page. html_rows.c chooses its rows and columns, and html_tables.c prints
 * them, with html_row_name.c and html_details.c. It lives during a call of html_view().
 */
#ifndef LOCKTOP_TUI_REPORT_HTML_TABLE_H
#define LOCKTOP_TUI_REPORT_HTML_TABLE_H

#include "tui/report/html.h"
#include "tui/report/html_contributors.h"

/* The rows that are not on the page. Their line tells where they would be in a sorted table. */
struct html_rest {
	size_t count;
	size_t position; /* of the first of them, among the rows on the page */
	uint64_t time;
	const struct row *largest[COLUMNS]; /* for each figure; NULL if none has a value */
};

struct html_table {
	const struct html_page *page;
	enum wait_class class;
	enum view_id view;

	struct table table; /* its order has only the rows on the page */
	struct html_rest rest;
	enum column_id ids[COLUMNS]; /* the columns after the name */
	struct stacks waiter_stacks, holder_stacks, running_stacks;
	/* Tasks are grouped by name, except in their own table, where these are a row's threads. */
	struct contributors waiters, holders, locks;
};

/* The members before the table must be set, and the others zeroed. */
int html_table_build(struct html_table *table);
void html_table_free(struct html_table *table);

/* Whether the finding at @index links to @row. */
bool html_table_has_link(const struct html_table *table, size_t index, const struct row *row);

/* Gives the number by which a column sorts. Returns false if the row has none. */
bool html_table_number(const struct html_table *table, enum column_id id, const struct row *row,
		       double *number);

/* Prints a column as a name, followed by @after. Returns false if the row has no value in it. */
bool html_known(const struct html_table *table, enum column_id id, const struct row *row,
		const char *after);
void html_row_name(const struct html_table *table, const struct row *row);

/* Prints the name of a contributor, as in "backup[990]" or "worker (12 threads)". */
void html_contributor(FILE *out, const struct contributors *set,
		      const struct contributor *contributor);
void html_details(const struct html_table *table, const struct row *row);

#endif
