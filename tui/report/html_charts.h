/* SPDX-License-Identifier: MIT */
/*
 * The HTML page's charts. They are nested boxes, so they show without scripts too.
 */
#ifndef LOCKTOP_TUI_REPORT_HTML_CHARTS_H
#define LOCKTOP_TUI_REPORT_HTML_CHARTS_H

#include "tui/report/report.h"

void html_timeline(const struct report *report);
void html_histogram(FILE *out, const struct histogram *lengths);
int html_flames(const struct report *report);

#endif
