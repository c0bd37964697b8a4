/* SPDX-License-Identifier: MIT */
/*
 * Draws the history of waiting on the main thread. The window is bright, and a marker shows where
 * it ends if the user has stepped back in time.
 */
#ifndef LOCKTOP_TUI_SCREEN_GRAPH_H
#define LOCKTOP_TUI_SCREEN_GRAPH_H

#include "tui/screen/browser.h"

/*
 * Graphs the waits that match the first @steps drill-down steps on @height empty lines. The store
 * must hold an interval. Returns 0 or -ENOMEM.
 */
int graph_draw(struct browser *browser, size_t steps, struct line *const *lines, int height);

#endif
