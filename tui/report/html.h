/* SPDX-License-Identifier: MIT */
/*
 * What the parts of the HTML page share. All of it is markup, so it reads without scripts too.
 */
#ifndef LOCKTOP_TUI_REPORT_HTML_H
#define LOCKTOP_TUI_REPORT_HTML_H

#include <stdio.h>

#include "tui/format/stacks.h"

/* Stands under a heading that has nothing to show. */
#define HTML_NONE "<p class=faint>None.</p>\n"

/* The one way in which text from the machine gets into the page, as content or in quotes. */
void html_text(FILE *out, const char *before, const char *text, const char *after);

/* A list of frames, from the caller outwards. Either may be NULL. */
void html_frames(FILE *out, struct frame_walk walk);

#endif
