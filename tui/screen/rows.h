/* SPDX-License-Identifier: MIT */
/*
 * Draws the table: its headings, and its rows or the reason why there are none.
 */
#ifndef LOCKTOP_TUI_SCREEN_ROWS_H
#define LOCKTOP_TUI_SCREEN_ROWS_H

#include "tui/screen/browser.h"

int rows_draw(struct browser *browser, struct canvas *canvas, int y, int height);

#endif
