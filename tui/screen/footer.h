/* SPDX-License-Identifier: MIT */
/*
 * Draws the bottom of the screen on the main thread: a note on missing data, and the key hints, the
 * filter or a message.
 */
#ifndef LOCKTOP_TUI_SCREEN_FOOTER_H
#define LOCKTOP_TUI_SCREEN_FOOTER_H

#include "tui/screen/browser.h"

int footer_height(struct browser *browser);
void footer_draw(struct browser *browser, struct canvas *canvas, int y);

#endif
