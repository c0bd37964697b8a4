/* SPDX-License-Identifier: MIT */
/*
 * The fields that say how the locks of a row were held, for JSON and CSV. They are made on the main
 * thread.
 */
#ifndef LOCKTOP_TUI_REPORT_HOLDER_FIELDS_H
#define LOCKTOP_TUI_REPORT_HOLDER_FIELDS_H

#include "tui/report/json_values.h"
#include "tui/report/listing.h"

#define HOLDER_PATHS_MAX (HOLDER_STATES + 24)

/*
 * Returns an object that the caller owns, or NULL without memory. It is empty except in the lock
 * and holder views.
 */
json_t *holder_fields_of(const struct listing *listing, const struct row *row);

/* Lists the values that the rows of the views in @options can have. Returns how many there are. */
size_t holder_fields_paths(struct field_path paths[HOLDER_PATHS_MAX],
			   const struct options *options);

#endif
