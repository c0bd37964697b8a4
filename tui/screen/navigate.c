// SPDX-License-Identifier: MIT
#include "tui/screen/navigate.h"

#include "tui/screen/classes.h"
#include "tui/screen/cursor.h"

void navigate_lines(struct browser *browser, int lines)
{
	struct level *level = browser_level(browser);
	size_t *position = level->pane == PANE_HELP ? &level->top : &level->cursor;
	const struct page_entry *entry;

	*position = lines < 0 && *position < (size_t)-lines ? 0 : *position + (size_t)lines;
	cursor_select(browser, level->cursor);
	entry = cursor_entry(browser);
	/* Skip a blank line. */
	if (entry && !entry->line.width && level->cursor)
		cursor_select(browser, lines < 0 ? level->cursor - 1 : level->cursor + 1);
}

void navigate_screens(struct browser *browser, int screens)
{
	struct level *level = browser_level(browser);
	size_t lines = browser->capacity;

	if (level->pane != PANE_HELP)
		level->top = screens > 0	? level->top + lines :
			     level->top > lines ? level->top - lines :
						  0;
	navigate_lines(browser, screens * (int)lines);
}

void navigate_edge(struct browser *browser, int last)
{
	browser_level(browser)->top = last ? cursor_positions(browser) : 0;
	cursor_select(browser, last ? SIZE_MAX : 0);
}

static void expand_row(struct browser *browser, const struct row *row, bool expand)
{
	struct level *level = browser_level(browser);
	bool expanded = row->children ? row->expanded :
					browser_is_expanded(browser, row_identity(row), false);

	level->selected = row_identity(row);
	if (expand != expanded && (row->children || row->value.grouping == GROUPING_CGROUP))
		browser_set_expanded(browser, row_identity(row), expand);
	else if (!expand && row->parent != ROW_NONE)
		level->selected = row_identity(&browser->table.rows.items[row->parent]);
}

void navigate_expand(struct browser *browser, int expand)
{
	const struct page_entry *entry = cursor_entry(browser);
	const struct row *row = cursor_row(browser);

	if (row) {
		expand_row(browser, row, expand);
	} else if (entry && entry->block) {
		browser_set_expanded(browser, entry->block, expand);
		browser_level(browser)->selected = entry->block;
	}
}

/* Closes the help and the insights, and returns the level that then shows. */
static struct level *level_of_waits(struct browser *browser)
{
	while (browser_level(browser)->pane > PANE_DETAILS)
		browser->depth--;
	return browser_level(browser);
}

void navigate_view(struct browser *browser, int view)
{
	struct level *level = level_of_waits(browser);

	if (level->pane == PANE_DETAILS)
		level = browser_push(browser, PANE_TABLE);
	if (level && level->view != (enum view_id)view) {
		*level = (struct level){ .pane = PANE_TABLE,
					 .view = (enum view_id)view,
					 .classes = level->classes,
					 .steps = level->steps };
		browser->prompt = PROMPT_NONE;
	}
}

void navigate_next_class(struct browser *browser, int unused __attribute__((unused)))
{
	struct level *level = level_of_waits(browser);
	class_set next = classes_next(level->classes, browser->session->options->classes);

	if (next == level->classes) {
		browser_say(browser, "The command line asks for this class alone.");
		return;
	}
	level->classes = next;
	level->cursor = level->top = 0;
}

void navigate_next_view(struct browser *browser, int direction)
{
	navigate_view(browser, ((int)browser_level(browser)->view + direction + VIEWS) % VIEWS);
}

/* An insight is about all waits, so this leaves any drill-down. Esc then shows the row. */
static void open_insight(struct browser *browser, const struct page_entry *entry)
{
	struct level *table = browser->levels;

	*table = (struct level){
		.pane = PANE_TABLE,
		.view = table->view,
		.classes = entry->classes & browser->session->options->classes ?: table->classes,
		.selected =
			row_identity(&(struct row){ .value = entry->step, .split_id = ID_NONE }),
	};
	for (enum view_id view = 0; view < VIEWS; view++)
		if (views[view].grouping == entry->step.grouping ||
		    views[view].trees[0] == entry->step.grouping)
			table->view = view;
	browser->depth = 0;
	browser->only_waiting = false;
	browser_open_details(browser, entry->step, (struct grouping_value){ GROUPING_NONE, 0 });
}

void navigate_enter(struct browser *browser, int unused)
{
	const struct page_entry *entry = cursor_entry(browser);
	const struct row *row = cursor_row(browser);
	struct level *level = browser_level(browser);

	cursor_select(browser, level->cursor);
	if (row)
		browser_open_details(
			browser, row->value,
			(struct grouping_value){ browser->session->options->split, row->split_id });
	else if (entry && entry->step.grouping && level->pane == PANE_INSIGHTS)
		open_insight(browser, entry);
	else if (entry && entry->step.grouping)
		browser_open_details(browser, entry->step,
				     (struct grouping_value){ GROUPING_NONE, 0 });
	else if (entry && entry->block)
		navigate_expand(browser, !entry->expanded);
	else if (level->pane == PANE_HELP)
		navigate_back(browser, unused);
}

void navigate_back(struct browser *browser, int unused __attribute__((unused)))
{
	struct level *level = browser_level(browser);

	if (*level->search)
		*level->search = '\0';
	else if (browser->depth)
		browser->depth--;
	else
		browser->only_waiting = false;
}

void navigate_pane(struct browser *browser, int pane)
{
	if (browser_level(browser)->pane == (enum pane)pane)
		browser->depth--;
	else
		browser_push(browser, (enum pane)pane);
}
