// SPDX-License-Identifier: MIT
#include "tui/screen/cursor.h"

size_t cursor_positions(struct browser *browser)
{
	return browser_level(browser)->pane == PANE_TABLE ? browser->table.order.count :
							    browser->page.entries.count;
}

const struct row *cursor_row(struct browser *browser)
{
	const struct level *level = browser_level(browser);

	return level->pane == PANE_TABLE && cursor_positions(browser) ?
		       table_row(&browser->table, level->cursor) :
		       NULL;
}

const struct page_entry *cursor_entry(struct browser *browser)
{
	const struct level *level = browser_level(browser);

	return level->pane != PANE_TABLE && cursor_positions(browser) ?
		       &browser->page.entries.items[level->cursor] :
		       NULL;
}

static void move_to(struct browser *browser, size_t position)
{
	size_t count = cursor_positions(browser);

	browser_level(browser)->cursor = position < count ? position : count ? count - 1 : 0;
}

void cursor_select(struct browser *browser, size_t position)
{
	const struct page_entry *entry;
	const struct row *row;

	move_to(browser, position);
	row = cursor_row(browser);
	entry = cursor_entry(browser);
	browser_level(browser)->selected = row ? row_identity(row) : entry ? entry->identity : 0;
}

void cursor_follow(struct browser *browser)
{
	const struct level *level = browser_level(browser);
	size_t position = ROW_NONE;

	if (level->selected && level->pane == PANE_TABLE)
		position = table_find(&browser->table, level->selected);
	else if (level->selected)
		array_for_each(entry, &browser->page.entries)
			if (entry->identity == level->selected)
				position = (size_t)(entry - browser->page.entries.items);
	move_to(browser, position == ROW_NONE ? level->cursor : position);
}
