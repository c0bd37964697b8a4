// SPDX-License-Identifier: MIT
#include "tui/cli/output_format.h"

const struct output_format output_formats[OUTPUT_FORMATS] = {
	[OUTPUT_TEXT] = { "text", .for_people = true, .all_classes = true, .has_notes = true,
			  .compares = true, .has_commands = true },
	[OUTPUT_JSON] = { "json", .has_notes = true, .compares = true, .has_commands = true },
	[OUTPUT_CSV] = { "csv", .compares = true, .has_commands = true },
	[OUTPUT_FOLDED] = { "folded", CADENCE_ON_REQUEST, .one_view = true },
	[OUTPUT_HTML] = { "html", CADENCE_ONCE, .all_classes = true, .has_notes = true,
			  .all_views = true, .compares = true, .frequency = 11 },
	[OUTPUT_OPENMETRICS] = { "openmetrics", CADENCE_REPLACE, .all_views = true,
				 .no_addresses = true },
	[OUTPUT_SEPARATED] = { .name = "separated" },
};
