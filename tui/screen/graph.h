/* SPDX-License-Identifier: MIT */
/*
 * Draws the history of waiting on the main thread, with a time axis on the last line. Each column
 * shows its busiest interval, and is blank where nothing was measured. The window is bright.
 */
#ifndef LOCKTOP_TUI_SCREEN_GRAPH_H
#define LOCKTOP_TUI_SCREEN_GRAPH_H

#include "tui/screen/browser.h"

#define GRAPH_LINES_MAX 4

/*
 * Graphs the waits that match the first @steps drill-down steps on @height empty lines, which must
 * be at least two. The store must hold an interval. Returns 0 or -ENOMEM.
 */
int graph_draw(struct browser *browser, size_t steps, struct line *const *lines, int height);

/* The same for all waits, from line @y on. A click on a column goes to its time. */
int graph_draw_on_canvas(struct browser *browser, struct canvas *canvas, int y, int height);

#endif
