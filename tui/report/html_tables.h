/* SPDX-License-Identifier: MIT */
/*
 * The HTML page's tables. Each row is a <tbody> of its own, so that its details stay with it when
 * the reader sorts the table.
 */
#ifndef LOCKTOP_TUI_REPORT_HTML_TABLES_H
#define LOCKTOP_TUI_REPORT_HTML_TABLES_H

#include "tui/report/report.h"

int html_views(const struct report *report);
void html_hotspots(const struct report *report);

#endif
