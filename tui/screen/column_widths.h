/* SPDX-License-Identifier: MIT */
/*
 * Chooses the table's columns and divides the terminal's width among them, by the priorities and
 * positions in columns[]. It runs on the main thread.
 */
#ifndef LOCKTOP_TUI_SCREEN_COLUMN_WIDTHS_H
#define LOCKTOP_TUI_SCREEN_COLUMN_WIDTHS_H

#include "tui/screen/browser.h"

struct column_widths {
	enum column_id ids[COLUMNS + 1];      /* from the left; ends with COLUMN_END */
	int starts[COLUMNS], widths[COLUMNS]; /* by column id */
	int bar, bar_start;		      /* the bar after the share; its width may be 0 */
};

/* Fits the columns to the @rows rows that are on the screen. */
void column_widths_plan(struct column_widths *result, struct browser *browser, size_t rows);

#endif
