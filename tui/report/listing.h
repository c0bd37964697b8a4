/* SPDX-License-Identifier: MIT */
/*
 * A listing is one view of a report, ready to print: its rows, their stacks and the columns to
 * show. It lives only during a call of a listing_printer, on the main thread.
 */
#ifndef LOCKTOP_TUI_REPORT_LISTING_H
#define LOCKTOP_TUI_REPORT_LISTING_H

#include "tui/format/stacks.h"
#include "tui/report/report.h"

struct listing {
	const struct report *report;
	const struct selection *selection; /* the report's, or one of its parts */
	enum view_id view;
	size_t rows_max;    /* 0 for all */
	void *context;	    /* for the printer */
	struct table table; /* sorted and split as the options say, and cut to rows_max */
	struct stacks waiters, holders, running; /* the last are where holders ran */
	enum column_id ids[COLUMNS]; /* the columns to print, once they have been chosen */
};

typedef void listing_printer(struct listing *listing);

/*
 * Builds the rows of @listing, whose members before the table are set, and calls @print. Without
 * @with_stacks, the rows have no stacks.
 */
int listing_print(struct listing listing, bool with_stacks, listing_printer *print);

/* Does that for each view of the whole report. */
int listing_print_all(const struct report *report, bool with_stacks, listing_printer *print,
		      void *context);

/*
 * Chooses the columns: those of -F or else the @usual ones, then the column of a --per- option, and
 * then those in @identity. Every list of columns ends with COLUMN_END.
 */
void listing_choose_columns(struct listing *listing, const enum column_id *usual,
			    const enum column_id *identity);

/* Adds to @list each sortable figure that @view has. */
void listing_add_figures(enum column_id list[COLUMNS], enum view_id view);

/* Adds to @list the rates before and after and the change, if there is a baseline. */
void listing_add_change(enum column_id list[COLUMNS], const struct listing *listing);

/* Adds to @list those of the @wanted columns in which some row has a value. */
void listing_add_known(enum column_id list[COLUMNS], const struct listing *listing,
		       const enum column_id *wanted);

/* Adds to @list the columns that identify a row for people, if some row has a value in them. */
void listing_add_shown(enum column_id list[COLUMNS], const struct listing *listing);

/* Adds to @list the view's columns on holders and returns true, if some row has a holder state. */
bool listing_add_holding(enum column_id list[COLUMNS], const struct listing *listing);

/* The holding of @row if that is one lock's, whose turns and untraced spinning then apply. */
static inline const struct holding *listing_lock_holding(const struct listing *listing,
							 const struct row *row)
{
	return listing->view == VIEW_LOCK && !listing->report->options->split ? row->holding : NULL;
}

/* The first class of the listing, which for text and HTML is its only one, except with -q. */
static inline enum wait_class listing_class(const struct listing *listing)
{
	return (enum wait_class)__builtin_ctz(listing->selection->classes);
}

/* Prints a value for CSV and -x: a number without a unit, or text through @print_text. */
void listing_print_value(const struct listing *listing, enum column_id id, const struct row *row,
			 void (*print_text)(const struct report *report, const char *text));

/* Returns the stack with the most waiting: the holder's in the holder view, else the waiters'. */
struct frame_walk listing_main_stack(const struct listing *listing, const struct row *row);

/* Lists the words that qualify @row, such as "estimated". Returns how many there are. */
#define ROW_MARKS_MAX 5
size_t listing_marks(const struct row *row, const char *marks[ROW_MARKS_MAX]);

/* Returns the prefix that keeps a spreadsheet from running @clean as a formula, or "". */
const char *listing_formula_guard(const char *clean);

#endif
