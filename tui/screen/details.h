/* SPDX-License-Identifier: MIT */
/*
 * Writes the details page of one row's waits into browser->page, on the main thread. Each section
 * has a function in a details_*.c file, which writes nothing if the section would be empty.
 */
#ifndef LOCKTOP_TUI_SCREEN_DETAILS_H
#define LOCKTOP_TUI_SCREEN_DETAILS_H

#include "tui/screen/browser.h"

struct details {
	struct browser *browser;
	struct page *page;
	const struct store *store;
	const struct selection *selection;
	struct grouping_value subject; /* the lock, task or other row that was opened */
	struct table total;    /* one row for all selected waits, with a histogram and a holding */
	struct table *scratch; /* for any section to use */
};

int details_write(struct browser *browser);

/* The sections. Each returns 0 or -ENOMEM. */
int details_identity(struct details *details);
int details_figures(struct details *details);
int details_change(struct details *details);
int details_holding(struct details *details);
int details_now(struct details *details);
int details_stacks(struct details *details);
int details_longest(struct details *details);
int details_rankings(struct details *details);
int details_topology(struct details *details);
int details_cache_line(struct details *details);
int details_histogram(struct details *details);
int details_history(struct details *details);

/* The whole page of a row that only the baseline has. */
int details_vanished(struct details *details);

/* Starts @line with a percentage of the page's waiting time, a time and a number of waits. */
void details_add_share(const struct details *details, struct line *line,
		       const struct figures *figures);

#endif
