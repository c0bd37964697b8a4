// SPDX-License-Identifier: MIT
#include "model/record/span.h"

#include <stdio.h>

#include "model/base/clock.h"

const char *span_moment_text(char out[SPAN_TEXT_MAX], uint64_t wall)
{
	time_t seconds = (time_t)(wall / SECOND);
	struct tm local;

	strftime(out, SPAN_TEXT_MAX, "%F %T", localtime_r(&seconds, &local));
	return out;
}

const char *span_text(char out[SPAN_TEXT_MAX], struct span span)
{
	char start[SPAN_TEXT_MAX], end[SPAN_TEXT_MAX];

	span_moment_text(start, span.start);
	span_moment_text(end, span.end);
	if (span.end == UINT64_MAX)
		snprintf(out, SPAN_TEXT_MAX, "since %.32s", start);
	else if (!span.start)
		snprintf(out, SPAN_TEXT_MAX, "before %.32s", end);
	else
		snprintf(out, SPAN_TEXT_MAX, "from %.32s to %.32s", start, end);
	return out;
}
