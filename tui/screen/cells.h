/* SPDX-License-Identifier: MIT */
/*
 * Draws the cells of the table, with a tree's branches, on the main thread.
 */
#ifndef LOCKTOP_TUI_SCREEN_CELLS_H
#define LOCKTOP_TUI_SCREEN_CELLS_H

#include "tui/screen/column_widths.h"

/* Starts @cell, and draws column @id of @row into it, within its planned width and unpadded. */
void cells_draw(struct line *cell, struct browser *browser, const struct column_widths *plan,
		enum column_id id, const struct row *row);

/*
 * As column_format(), but of all the figures of an estimated row only @marked says so, since one
 * mark is enough.
 */
int cells_format(enum column_id id, const struct table *table, const struct row *row,
		 enum column_id marked, char out[TEXT_MAX]);

/* The style of a value: unknown values are faint, and long waits stand out. */
enum style cells_style(enum column_id id, const struct table *table, const struct row *row);

/* True if the row's waiting is too little to matter, in itself or beside the other rows'. */
bool cells_are_negligible(const struct table *table, const struct row *row);

#endif
