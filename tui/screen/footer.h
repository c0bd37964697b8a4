/* SPDX-License-Identifier: MIT */
/*
 * The bottom of the screen: what is missing from the figures, and the keys or a message.
 */
#ifndef LOCKTOP_TUI_SCREEN_FOOTER_H
#define LOCKTOP_TUI_SCREEN_FOOTER_H

#include "tui/screen/browser.h"

int footer_height(struct browser *browser);
void footer_draw(struct browser *browser, struct canvas *canvas, int y);

#endif
