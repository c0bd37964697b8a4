/* SPDX-License-Identifier: MIT */
/*
 * Runs the screen's queries on the main thread, and caches their results in the browser, which owns
 * them. A result is rebuilt only when the hash of its inputs changes; a hash of 0 forces that.
 */
#ifndef LOCKTOP_TUI_SCREEN_VIEW_CACHE_H
#define LOCKTOP_TUI_SCREEN_VIEW_CACHE_H

#include "tui/screen/browser.h"

/* Updates the window's waits, the insights and, if one shows, the table. Returns 0 or -ENOMEM. */
int view_cache_update(struct browser *browser);

/* The window's waits that match the first @steps drill-down steps, or NULL without memory. */
const struct selection *view_cache_select(struct browser *browser, struct cached_selection *cached,
					  size_t steps);

/* Builds browser->table_changes for a result of view_cache_select(). Returns 0 or -ENOMEM. */
int view_cache_compare(struct browser *browser, const struct selection *selection, size_t steps);

/* Like view_cache_select(), but over the whole history. *@selection is NULL if all waits match. */
int view_cache_history(struct browser *browser, size_t steps, const struct selection **selection);

/* The hash of the inputs of the current level's page. */
uint64_t view_cache_page_hash(struct browser *browser);

#endif
