/* SPDX-License-Identifier: MIT */
/*
 * The key actions that move the cursor or change the level. They run on the main thread, and their
 * second parameter is the arg of the key's binding.
 */
#ifndef LOCKTOP_TUI_SCREEN_NAVIGATE_H
#define LOCKTOP_TUI_SCREEN_NAVIGATE_H

#include "tui/screen/browser.h"

void navigate_lines(struct browser *browser, int lines);
void navigate_screens(struct browser *browser, int screens);
void navigate_edge(struct browser *browser, int last);
void navigate_expand(struct browser *browser, int expand);

void navigate_view(struct browser *browser, int view);
void navigate_next_view(struct browser *browser, int direction);
void navigate_next_class(struct browser *browser, int unused);
void navigate_enter(struct browser *browser, int unused);
void navigate_back(struct browser *browser, int unused);

/* Opens the help or the insights, or closes them if they are open. */
void navigate_pane(struct browser *browser, int pane);

#endif
