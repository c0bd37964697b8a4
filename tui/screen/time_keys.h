/* SPDX-License-Identifier: MIT */
/*
 * The actions on time: which moment and window show, and what becomes of the history.
 */
#ifndef LOCKTOP_TUI_SCREEN_TIME_KEYS_H
#define LOCKTOP_TUI_SCREEN_TIME_KEYS_H

#include "tui/screen/browser.h"

void moment_pause(struct browser *browser, int unused);
void moment_step(struct browser *browser, int intervals);
void moment_next_window(struct browser *browser, int unused);
void moment_change_delay(struct browser *browser, int longer);
void moment_reset(struct browser *browser, int unused);
void moment_save(struct browser *browser, int unused);

/* Ends a save that is under way, if need be by waiting for it, and says how it went. */
int moment_end_save(struct browser *browser, struct error *error);

#endif
