/* SPDX-License-Identifier: MIT */
/*
 * The parts of the HTML page, which html_page.c puts together on the main thread. The page says
 * everything without its script, which adds sorting, searching and zooming.
 *
 * Pages are passed around, so no part may print a task's command line.
 */
#ifndef LOCKTOP_TUI_REPORT_HTML_H
#define LOCKTOP_TUI_REPORT_HTML_H

#include "tui/format/stacks.h"
#include "tui/report/report.h"

/* This goes under a heading that has nothing to show. */
#define HTML_NONE "<p class=faint>None.</p>\n"

/* A finding links to the row of @view that has one item of its class's part of the report. */
struct html_link {
	bool exists;
	enum wait_class class;
	enum view_id view;
	size_t item;
};

struct html_page {
	const struct report *report;
	FILE *out;
	struct html_link links[INSIGHTS_MAX]; /* one for each finding */
};

/*
 * Prints @text, cleaned and escaped, between the markup @before and @after. All text from the
 * machine must enter the page through here, whether as content or as a quoted attribute.
 */
void html_text(FILE *out, const char *before, const char *text, const char *after);

/* The search looks at what these two print. */
void html_name(FILE *out, const char *name);
void html_frames(FILE *out, struct frame_walk walk);

/* Prints the id of a part of a class's section: "file-task", or for kernel locks just "task". */
void html_id(FILE *out, enum wait_class class, const char *name);

/* Formats a wall-clock time in the local time zone, as strftime() does. */
const char *html_clock(char out[FIGURE_MAX], const char *format, uint64_t wall);

void html_histogram(FILE *out, const struct histogram *lengths);

/* Whether a class has any waits, now or in the baseline, and so a section. */
bool html_has_section(const struct report *report, enum wait_class class);

/* The waiting that fills a bar. It has a minimum, so that a little waiting looks little. */
uint64_t html_full_scale(const struct selection *selection);

/* Whether @time is too small a part of that to deserve the reader's attention. */
static inline bool html_is_slight(const struct selection *selection, uint64_t time)
{
	return time < html_full_scale(selection) / 100;
}

void html_find_links(struct html_page *page);
void html_summary(const struct html_page *page);
void html_timelines(const struct html_page *page, const enum wait_class order[WAIT_CLASSES]);
int html_view(const struct html_page *page, enum wait_class class, enum view_id view);
int html_flames(const struct report *report, enum wait_class class);
void html_hotspots(const struct report *report);

#endif
