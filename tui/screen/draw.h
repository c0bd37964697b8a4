/* SPDX-License-Identifier: MIT */
/*
 * Lays the screen out: the header, the table or the page, and the footer.
 */
#ifndef LOCKTOP_TUI_SCREEN_DRAW_H
#define LOCKTOP_TUI_SCREEN_DRAW_H

#include "tui/screen/browser.h"

/* Brings the contents up to date, and draws them at the browser's size. Returns 0 or -ENOMEM. */
int draw_screen(struct browser *browser, struct canvas *canvas);

/* How many rows or entries fit on the screen. */
size_t draw_capacity(struct browser *browser);

/* When what shows must be marked as stale, unless another interval has arrived. */
uint64_t draw_stale_at(const struct browser *browser);

#endif
