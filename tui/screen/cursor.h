/* SPDX-License-Identifier: MIT */
/*
 * The cursor of the current level, which is on a row of the table or on an entry of the page. It
 * runs on the main thread. Returned pointers are valid until the next draw_update().
 */
#ifndef LOCKTOP_TUI_SCREEN_CURSOR_H
#define LOCKTOP_TUI_SCREEN_CURSOR_H

#include "tui/screen/browser.h"

/* The number of rows in the table, or of entries in the page. */
size_t cursor_positions(struct browser *browser);

/* The row or the entry under the cursor. NULL if the pane is empty, or is of the other kind. */
const struct row *cursor_row(struct browser *browser);
const struct page_entry *cursor_entry(struct browser *browser);

/* Moves the cursor to @position, or to the last one, and selects the row or entry there. */
void cursor_select(struct browser *browser, size_t position);

/* Moves the cursor to the selected row or entry after a rebuild, if that still exists. */
void cursor_follow(struct browser *browser);

#endif
