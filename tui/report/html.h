/* SPDX-License-Identifier: MIT */
/*
 * Escapes text for the HTML page.
 */
#ifndef LOCKTOP_TUI_REPORT_HTML_H
#define LOCKTOP_TUI_REPORT_HTML_H

#include <stdio.h>

#include "tui/format/stacks.h"

/* This goes under a heading that has nothing to show. */
#define HTML_NONE "<p class=faint>None.</p>\n"

/*
 * Prints @text, cleaned and escaped, between the markup @before and @after. All text from the
 * machine must enter the page through here, whether as content or as a quoted attribute.
 */
void html_text(FILE *out, const char *before, const char *text, const char *after);

/* Prints the frames of a stack, one on each line. */
void html_frames(FILE *out, struct frame_walk walk);

#endif
