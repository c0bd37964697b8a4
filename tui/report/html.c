// SPDX-License-Identifier: MIT
#include "tui/report/html.h"

#include <sys/param.h>

#define BANDS_MAX 12

/* It takes this many waits to fill a bar of a histogram. */
#define BAND_SCALE_MIN 10

/* It takes waiting for a tenth of the window to fill a bar of a table. */
#define SCALE_MIN_DIVISOR 10

void html_text(FILE *out, const char *before, const char *text, const char *after)
{
	char clean[TEXT_MAX];

	text_clean_utf8(clean, sizeof(clean), text);
	fputs(before, out);
	for (const char *at = clean; *at; at++) {
		if (strchr("<>&\"'", *at))
			fprintf(out, "&#%d;", *at);
		else
			fputc(*at, out);
	}
	fputs(after, out);
}

void html_name(FILE *out, const char *name)
{
	html_text(out, "<code>", name, "</code>");
}

void html_frames(FILE *out, struct frame_walk walk)
{
	char frame[TEXT_MAX];

	fputs("<pre>", out);
	while (stacks_next_frame(&walk, frame, sizeof(frame)))
		html_text(out, "", frame, "\n");
	fputs("</pre>", out);
}

void html_id(FILE *out, enum wait_class class, const char *name)
{
	if (class != CLASS_KERNEL)
		fprintf(out, "%s-", wait_classes[class].name);
	fputs(name, out);
}

const char *html_clock(char out[FIGURE_MAX], const char *format, uint64_t wall)
{
	time_t seconds = (time_t)(wall / SECOND);
	struct tm local;

	if (!localtime_r(&seconds, &local) || !strftime(out, FIGURE_MAX, format, &local))
		*out = '\0';
	return out;
}

void html_histogram(FILE *out, const struct histogram *lengths)
{
	struct band bands[BANDS_MAX];
	size_t count = histogram_bands(lengths, bands, BANDS_MAX);
	char figures[3][FIGURE_MAX];
	uint64_t most = BAND_SCALE_MIN;

	for (size_t at = 0; at < count; at++)
		most = MAX(most, bands[at].count);
	fputs("<div class=histogram><small>length of a wait</small><small>waits</small><i></i>",
	      out);
	for (const struct band *band = bands; band < bands + count; band++)
		fprintf(out, "<span>%s to %s</span><span>%s</span><i style=width:%.1f%%></i>",
			text_time(figures[0], band->from), text_time(figures[1], band->to),
			text_count(figures[2], band->count),
			(double)band->count / (double)most * 100);
	fputs("</div>", out);
}

bool html_has_section(const struct report *report, enum wait_class class)
{
	if (!(report->classes & CLASS_BIT(class)))
		return false;
	return report_part(report, class)->items.count ||
	       (report->baseline && report->comparison.before.totals[class].tally.count);
}

uint64_t html_full_scale(const struct selection *selection)
{
	return MAX(selection->total.tally.time, selection->duration / SCALE_MIN_DIVISOR + 1);
}
