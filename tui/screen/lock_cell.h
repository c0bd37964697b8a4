/* SPDX-License-Identifier: MIT */
/*
 * Draws the cell that names a lock and its object, on the main thread. It is shortened so that the
 * telling parts of both remain.
 */
#ifndef LOCKTOP_TUI_SCREEN_LOCK_CELL_H
#define LOCKTOP_TUI_SCREEN_LOCK_CELL_H

#include "model/query/table.h"
#include "tui/screen/line.h"

/* With @with_type, the type leads where a name does not tell it, as in "flock" and "?futex". */
void lock_cell_draw(struct line *line, const struct table *table, const struct row *row,
		    bool with_type);

#endif
