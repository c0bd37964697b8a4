/* SPDX-License-Identifier: MIT */
/*
 * The parts of the HTML page, which html_page.c puts together on the main thread.
 */
#ifndef LOCKTOP_TUI_REPORT_HTML_H
#define LOCKTOP_TUI_REPORT_HTML_H

#include "tui/format/stacks.h"
#include "tui/report/report.h"

/* This goes under a heading that has nothing to show. */
#define HTML_NONE "<p class=faint>None.</p>\n"

/*
 * Prints @text, cleaned and escaped, between the markup @before and @after. All text from the
 * machine must enter the page through here, whether as content or as a quoted attribute.
 */
void html_text(FILE *out, const char *before, const char *text, const char *after);
void html_frames(FILE *out, struct frame_walk walk);

/* Prints the id of a part of a class's section: "file-task", or for kernel locks just "task". */
void html_id(FILE *out, enum wait_class class, const char *name);

void html_timeline(FILE *out, const struct selection *selection);
void html_histogram(FILE *out, const struct histogram *lengths);
int html_flames(const struct report *report, enum wait_class class);
int html_view(const struct report *report, enum wait_class class, enum view_id view);
void html_hotspots(const struct report *report);

#endif
