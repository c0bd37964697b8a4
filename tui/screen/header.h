/* SPDX-License-Identifier: MIT */
/*
 * Draws the top of the screen on the main thread: the title, the totals, the graph, the headline,
 * and the tabs with the breadcrumb and the class. A terminal with few rows gets fewer of these.
 */
#ifndef LOCKTOP_TUI_SCREEN_HEADER_H
#define LOCKTOP_TUI_SCREEN_HEADER_H

#include "tui/screen/browser.h"

int header_height(const struct browser *browser);
int header_draw(struct browser *browser, struct canvas *canvas);

#endif
