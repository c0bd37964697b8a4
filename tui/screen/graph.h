/* SPDX-License-Identifier: MIT */
/*
 * The history of waiting, with the window bright and a past moment marked.
 */
#ifndef LOCKTOP_TUI_SCREEN_GRAPH_H
#define LOCKTOP_TUI_SCREEN_GRAPH_H

#include "tui/screen/browser.h"

/* Graphs the waits that match the first @steps on @height empty lines. There must be an interval.
 */
int graph_draw(struct browser *browser, size_t steps, struct line *const *lines, int height);

#endif
