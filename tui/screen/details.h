/* SPDX-License-Identifier: MIT */
/*
 * The page that tells all about one row's waits. Each section has a function that writes it, or
 * nothing where it would have nothing to say.
 */
#ifndef LOCKTOP_TUI_SCREEN_DETAILS_H
#define LOCKTOP_TUI_SCREEN_DETAILS_H

#include "tui/screen/browser.h"

struct details {
	struct browser *browser;
	struct page *page;
	const struct store *store;
	const struct selection *selection;
	struct grouping_value subject;
	struct table whole;    /* all of the selection in one row, with its histogram */
	struct table *scratch; /* for any section to use */
};

int details_write(struct browser *browser);

/* In tui/screen/details_*.c. Each returns 0 or -ENOMEM. */
int details_identity(struct details *details);
int details_figures(struct details *details);
int details_now(struct details *details);
int details_stacks(struct details *details);
int details_longest(struct details *details);
int details_rankings(struct details *details);
int details_places(struct details *details);
int details_cache_line(struct details *details);
int details_histogram(struct details *details);
int details_history(struct details *details);

/* Starts a line with a part of the waiting time, as a percentage and a time, and its waits. */
void details_portion(const struct details *details, struct line *line,
		     const struct figures *figures);

#endif
