/* SPDX-License-Identifier: MIT */
/*
 * What one row shows in one column.
 */
#ifndef LOCKTOP_TUI_SCREEN_CELLS_H
#define LOCKTOP_TUI_SCREEN_CELLS_H

#include "tui/screen/browser.h"

/* The column of a view that takes the most room, and that a tree is drawn in. */
enum column_id cells_name_column(enum view_id view);

/* Adds the cell to @line in at most @width columns, with no padding. */
void cells_draw(struct line *line, enum column_id id, const struct browser *browser,
		enum view_id view, const struct row *row, int width);

/* How a figure looks: short times fade, and long ones stand out. */
enum style cells_style(enum column_id id, const struct table *table, const struct row *row);

#endif
