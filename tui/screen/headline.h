/* SPDX-License-Identifier: MIT */
/*
 * The header's sentences: the change since any baseline, the verdict, and the most urgent insight.
 * They are wrapped into browser->headline, on the main thread.
 */
#ifndef LOCKTOP_TUI_SCREEN_HEADLINE_H
#define LOCKTOP_TUI_SCREEN_HEADLINE_H

#include "tui/screen/browser.h"

/* Wraps the current sentences. Returns 0 or -ENOMEM. */
int headline_update(struct browser *browser);

int headline_height(const struct browser *browser);
void headline_draw(const struct browser *browser, struct canvas *canvas, int y);

#endif
