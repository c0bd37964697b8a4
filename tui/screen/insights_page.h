/* SPDX-License-Identifier: MIT */
/*
 * The page of insights, with the notes on what is missing and the hotspots.
 */
#ifndef LOCKTOP_TUI_SCREEN_INSIGHTS_PAGE_H
#define LOCKTOP_TUI_SCREEN_INSIGHTS_PAGE_H

#include "tui/screen/browser.h"

int insights_page_write(struct browser *browser);
enum style insights_page_style(enum insight_level level);

#endif
