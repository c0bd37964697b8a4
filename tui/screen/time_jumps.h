/* SPDX-License-Identifier: MIT */
/*
 * The key actions that go straight to a moment of the history: a typed time, a spike, or a column
 * of the graph. They pause the screen there, and run on the main thread.
 */
#ifndef LOCKTOP_TUI_SCREEN_TIME_JUMPS_H
#define LOCKTOP_TUI_SCREEN_TIME_JUMPS_H

#include "tui/screen/browser.h"

/* Shows the window that ends with the last interval that ends by the monotonic @time. */
void time_jumps_go_to(struct browser *browser, uint64_t time);

/* Opens the prompt, whose text then goes to time_jumps_go_to_text(). */
void time_jumps_ask(struct browser *browser, int unused);
void time_jumps_go_to_text(struct browser *browser, char *text);

void time_jumps_spike(struct browser *browser, int direction);

#endif
