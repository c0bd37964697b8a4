/* SPDX-License-Identifier: MIT */
/*
 * Chooses the table's columns and divides the terminal's width among them, on the main thread. The
 * result follows from the view, the class and the user's choices but not from the rows, so that the
 * columns stay put.
 */
#ifndef LOCKTOP_TUI_SCREEN_COLUMN_WIDTHS_H
#define LOCKTOP_TUI_SCREEN_COLUMN_WIDTHS_H

#include "tui/screen/browser.h"

struct column_widths {
	enum column_id ids[COLUMNS + 1];      /* from the left; ends with COLUMN_END */
	int starts[COLUMNS], widths[COLUMNS]; /* by column id; the width is 0 if it is not shown */
	int bar, bar_start;		      /* the bar after the share; its width may be 0 */
};

void column_widths_plan(struct column_widths *result, struct browser *browser);

#endif
