/* SPDX-License-Identifier: MIT */
/*
 * Shares the terminal's width out among a table's columns. Those that tell least give way first.
 */
#ifndef LOCKTOP_TUI_SCREEN_COLUMN_WIDTHS_H
#define LOCKTOP_TUI_SCREEN_COLUMN_WIDTHS_H

#include "tui/screen/browser.h"

#define COLUMN_GAP 1

struct grid {
	enum column_id ids[COLUMNS + 1]; /* from the left; ends with COLUMN_END */
	int widths[COLUMNS];		 /* by id */
	int bar;			 /* the width of the bar after the share, or 0 */
};

/* For the @count rows from the level's top on. */
void column_widths_plan(struct grid *grid, struct browser *browser, size_t count);

#endif
