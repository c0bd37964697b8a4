/* SPDX-License-Identifier: MIT */
/*
 * Draws the table on the main thread: the headings, and the rows or the reason why there are none.
 */
#ifndef LOCKTOP_TUI_SCREEN_ROWS_H
#define LOCKTOP_TUI_SCREEN_ROWS_H

#include "tui/screen/browser.h"

int rows_draw(struct browser *browser, struct canvas *canvas, int y, int height);

/* How many rows fit on @height lines, beside the headings and a pointer to another class. */
int rows_capacity(struct browser *browser, int height);

#endif
