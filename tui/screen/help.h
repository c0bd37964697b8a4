/* SPDX-License-Identifier: MIT */
/*
 * Writes the help into browser->page, on the main thread: locktop's cost, keys, columns and marks.
 */
#ifndef LOCKTOP_TUI_SCREEN_HELP_H
#define LOCKTOP_TUI_SCREEN_HELP_H

#include "tui/screen/browser.h"

int help_write(struct browser *browser);

#endif
