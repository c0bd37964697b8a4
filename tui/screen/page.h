/* SPDX-License-Identifier: MIT */
/*
 * A scrolling page of text, such as a row's details or the help, for the main thread. Each entry is
 * one line; it may belong to a collapsible block, or open other details. A zeroed page is empty.
 */
#ifndef LOCKTOP_TUI_SCREEN_PAGE_H
#define LOCKTOP_TUI_SCREEN_PAGE_H

#include <stdbool.h>

#include "model/query/grouping.h"
#include "tui/screen/canvas.h"

struct page_entry {
	struct line line;
	uint64_t identity; /* lets the cursor follow the entry across rebuilds; or 0 */
	uint64_t block;	   /* the identity of the block that the line is in, or 0 */
	bool expanded;
	struct grouping_value step; /* what Enter opens, or GROUPING_NONE */
	class_set classes;	    /* those in which an insight's step is opened */
};

struct page {
	ARRAY(struct page_entry) entries;
	int width;
	int err; /* -ENOMEM once page_add() has failed */
	struct page_entry spare;
};

/* How many columns a page is shown in: two on a wide terminal, and otherwise one. */
int page_columns(int terminal_width);
void page_start(struct page *page, int terminal_width);

/* The entry is valid until the next one is added. Without memory, it is page->spare. */
struct page_entry *page_add(struct page *page);

/* Adds a heading, after a blank line unless the page is empty. */
void page_heading(struct page *page, const char *text);

/* Adds @text on as many lines as it needs, with @label before the first. */
void page_wrap(struct page *page, const char *label, int indent, enum style style,
	       const char *text);

/* Adds a labelled value to the last line, or to a new one if it does not fit there. */
void page_add_field(struct page *page, const char *label, enum style style, const char *value);

/* Draws the entries from @top on into @height lines from @y, and highlights the one at @cursor. */
void page_draw(const struct page *page, struct canvas *canvas, int y, int height, size_t top,
	       size_t cursor);

#endif
