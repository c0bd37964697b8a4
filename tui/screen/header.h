/* SPDX-License-Identifier: MIT */
/*
 * The top of the screen: the machine, the scale of its waiting, the graph, the most urgent
 * insight, and the tabs with the breadcrumb. A low terminal gets fewer of these.
 */
#ifndef LOCKTOP_TUI_SCREEN_HEADER_H
#define LOCKTOP_TUI_SCREEN_HEADER_H

#include "tui/screen/browser.h"

int header_height(int terminal_rows);
int header_draw(struct browser *browser, struct canvas *canvas);

#endif
