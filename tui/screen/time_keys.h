/* SPDX-License-Identifier: MIT */
/*
 * The key actions that pause, step through time, change the window or the delay, and reset or save
 * the history. They run on the main thread.
 */
#ifndef LOCKTOP_TUI_SCREEN_TIME_KEYS_H
#define LOCKTOP_TUI_SCREEN_TIME_KEYS_H

#include "tui/screen/browser.h"

void time_keys_pause(struct browser *browser, int unused);
void time_keys_step(struct browser *browser, int intervals);
void time_keys_next_window(struct browser *browser, int unused);
void time_keys_change_delay(struct browser *browser, int longer);
void time_keys_reset(struct browser *browser, int unused);
void time_keys_save(struct browser *browser, int unused);

/* Waits for the save that is under way to finish, and shows the result in the footer. */
int time_keys_end_save(struct browser *browser, struct error *error);

#endif
