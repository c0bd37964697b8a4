/* SPDX-License-Identifier: MIT */
/*
 * The fields of a row that are no columns. JSON has them as members, which may be nested, and CSV
 * has a column for each of their values. They are made on the main thread.
 */
#ifndef LOCKTOP_TUI_REPORT_ROW_FIELDS_H
#define LOCKTOP_TUI_REPORT_ROW_FIELDS_H

#include "tui/report/holder_fields.h"

#define ROW_PATHS_MAX (HOLDER_PATHS_MAX + 16)

/* Returns an object that the caller owns, or NULL without memory. */
json_t *row_fields_of(const struct listing *listing, const struct row *row);

/* Lists the values that the rows of @report can have. Returns how many there are. */
size_t row_fields_paths(struct field_path paths[ROW_PATHS_MAX], const struct report *report);

#endif
