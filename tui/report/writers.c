// SPDX-License-Identifier: MIT
#include "tui/report/writers.h"

report_writer *writers_find(const struct output_format *format)
{
	static report_writer *const writers[OUTPUT_FORMATS] = {
		[OUTPUT_TEXT] = write_text,
		[OUTPUT_JSON] = write_json,
		[OUTPUT_CSV] = write_csv,
		[OUTPUT_FOLDED] = write_folded,
		[OUTPUT_HTML] = write_html,
		[OUTPUT_OPENMETRICS] = write_openmetrics,
		[OUTPUT_SEPARATED] = write_separated,
	};

	return writers[format - output_formats];
}
