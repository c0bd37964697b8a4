/* SPDX-License-Identifier: MIT */
/*
 * Puts the screen together on the main thread: the header, the table or a page, and the footer.
 */
#ifndef LOCKTOP_TUI_SCREEN_DRAW_H
#define LOCKTOP_TUI_SCREEN_DRAW_H

#include "tui/screen/browser.h"

/* Rebuilds the table or the page if the browser or the store has changed. Returns 0 or -ENOMEM. */
int draw_update(struct browser *browser);

/* Calls draw_update(), and draws the screen at the browser's size. Returns 0 or -ENOMEM. */
int draw_screen(struct browser *browser, struct canvas *canvas);

#endif
