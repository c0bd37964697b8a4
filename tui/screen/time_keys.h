/* SPDX-License-Identifier: MIT */
/*
 * The actions on time: which moment and window show, and what becomes of the history.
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

/* Ends a save that is under way, if need be by waiting for it, and says how it went. */
int time_keys_end_save(struct browser *browser, struct error *error);

#endif
