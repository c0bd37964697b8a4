/* SPDX-License-Identifier: MIT */
/*
 * Draws the cells of the table, with a tree's branches, on the main thread.
 */
#ifndef LOCKTOP_TUI_SCREEN_CELLS_H
#define LOCKTOP_TUI_SCREEN_CELLS_H

#include "tui/screen/browser.h"

/* Starts @cell, and draws column @id of @row into it, in at most @width columns and unpadded. */
void cells_draw(struct line *cell, int width, struct browser *browser, enum column_id id,
		const struct row *row);

/* The style of a value: unknown values are faint, and long waits stand out. */
enum style cells_style(enum column_id id, const struct table *table, const struct row *row);

#endif
