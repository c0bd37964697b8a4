/* SPDX-License-Identifier: MIT */
/*
 * Draws the top of the screen on the main thread: the title, the totals, the graph, the most urgent
 * insight, and the tabs with the breadcrumb. A terminal with few rows gets fewer of these.
 */
#ifndef LOCKTOP_TUI_SCREEN_HEADER_H
#define LOCKTOP_TUI_SCREEN_HEADER_H

#include "tui/screen/browser.h"

int header_height(int terminal_rows);
int header_draw(struct browser *browser, struct canvas *canvas);

#endif
