/* SPDX-License-Identifier: MIT */
/*
 * Writes the verdict, the insights, the notes on missing data and the CPU hotspots into
 * browser->page, on the main thread.
 */
#ifndef LOCKTOP_TUI_SCREEN_INSIGHTS_PAGE_H
#define LOCKTOP_TUI_SCREEN_INSIGHTS_PAGE_H

#include "tui/screen/browser.h"

int insights_page_write(struct browser *browser);
enum style insights_page_style(enum insight_level level);
enum style insights_page_trend_style(enum direction direction);
enum style insights_page_verdict_style(enum verdict_level level);

#endif
