/* SPDX-License-Identifier: MIT */
/*
 * Makes what the current level shows from the store, and keeps the cursor on its row. Nothing is
 * made again while what it was made from stays the same.
 */
#ifndef LOCKTOP_TUI_SCREEN_VIEW_CACHE_H
#define LOCKTOP_TUI_SCREEN_VIEW_CACHE_H

#include "model/query/timeline.h"
#include "tui/screen/browser.h"

/* Call it after every change to the browser or the store. Returns 0 or -ENOMEM. */
int view_cache_update(struct browser *browser);

/* The waits of the window that match the first @steps, in @memo unless the whole has them. */
const struct selection *view_cache_select(struct browser *browser, struct cached *cached,
					  size_t steps);

/* The same from all of history, for graphs. *@selection is NULL if that is every wait. */
int view_cache_history(struct browser *browser, size_t steps, const struct selection **selection);

/* The table is made again when it next shows, so a page can use its memory meanwhile. */
struct table *view_cache_lend_table(struct browser *browser);

/* What a graph of @count points covers: at least the window, and up to the newest moment shown. */
struct timeline view_cache_timeline(const struct browser *browser, size_t count);

/* The rows of the table, or the entries of the page. */
size_t view_cache_count(struct browser *browser);

/* Puts the cursor as near to @position as it can be, and has it follow what is there. */
void view_cache_choose(struct browser *browser, size_t position);

/* The row under the cursor, if a table shows and has any. */
const struct row *view_cache_row(struct browser *browser);
const struct page_entry *view_cache_entry(struct browser *browser);

/* The sort column, or the total in a view that lacks that. */
enum column_id view_cache_sort(struct browser *browser);

#endif
