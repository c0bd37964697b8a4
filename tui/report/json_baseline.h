/* SPDX-License-Identifier: MIT */
/*
 * The member of a JSON report that describes its baseline, and the change of its totals.
 */
#ifndef LOCKTOP_TUI_REPORT_JSON_BASELINE_H
#define LOCKTOP_TUI_REPORT_JSON_BASELINE_H

#include <jansson.h>

#include "tui/report/report.h"

/* Returns an object that the caller owns, or NULL without memory. @report must have a baseline. */
json_t *json_baseline_of(const struct report *report);

#endif
