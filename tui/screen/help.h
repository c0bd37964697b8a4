/* SPDX-License-Identifier: MIT */
/*
 * The help page: keys, columns and marks, and what locktop itself costs.
 */
#ifndef LOCKTOP_TUI_SCREEN_HELP_H
#define LOCKTOP_TUI_SCREEN_HELP_H

#include "tui/screen/browser.h"

int help_write(struct browser *browser);

#endif
