/* SPDX-License-Identifier: MIT */
/*
 * Text that scrolls, such as a row's details or the help. Entries may fold or lead somewhere.
 * A zeroed page is empty, and may be started again.
 */
#ifndef LOCKTOP_TUI_SCREEN_PAGE_H
#define LOCKTOP_TUI_SCREEN_PAGE_H

#include <stdbool.h>

#include "model/query/grouping.h"
#include "tui/screen/canvas.h"
#include "tui/screen/line.h"

struct page_entry {
	struct line line;
	uint64_t identity; /* which the cursor follows, or 0 */
	uint64_t fold;	   /* that the line heads or lies in, or 0 */
	bool unfolded;
	struct grouping_value step; /* where Enter leads, or GROUPING_NONE */
};

struct page {
	ARRAY(struct page_entry) entries;
	int width;
	int err; /* adding never fails, but leaves its first failure here */
	struct page_entry spare;
};

/* A wide terminal shows a page in two columns, as a newspaper does. */
int page_columns(int terminal_width);
void page_start(struct page *page, int terminal_width);
void page_free(struct page *page);

/* The result lasts until the next entry is added. */
struct page_entry *page_add(struct page *page);

/* A blank line unless the page is empty, and a heading. */
void page_heading(struct page *page, const char *text);

/* Adds @text on as many lines as it needs, with @label before the first. */
void page_wrap(struct page *page, const char *label, int indent, enum style style,
	       const char *text);

/* Adds a labelled value to the last line, or to a new one if it does not fit there. */
void page_flow(struct page *page, const char *label, enum style style, const char *value);

/* Draws the entries from @top on in @height lines from @y, with the one at @cursor chosen. */
void page_draw(const struct page *page, struct canvas *canvas, int y, int height, size_t top,
	       size_t cursor);

#endif
