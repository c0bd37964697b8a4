/* SPDX-License-Identifier: MIT */
/*
 * Draws the header's two lines of figures on the main thread. Each figure has a place of its own,
 * so that it stays put while the others change. The store must hold an interval.
 */
#ifndef LOCKTOP_TUI_SCREEN_TOTALS_H
#define LOCKTOP_TUI_SCREEN_TOTALS_H

#include "tui/screen/browser.h"

/* The average number of waiting tasks in each class. */
void totals_draw_classes(struct browser *browser, struct line *line);

/* The open waits of all classes, the rate of waits, the spinning and the missed waits. */
void totals_draw_activity(struct browser *browser, struct line *line);

#endif
