// SPDX-License-Identifier: MIT
#include "tui/screen/keys.h"

#include <string.h>

#include "model/base/str.h"
#include "tui/screen/classes.h"
#include "tui/screen/cursor.h"
#include "tui/screen/navigate.h"
#include "tui/screen/time_jumps.h"
#include "tui/screen/time_keys.h"

#define WHEEL_LINES 3

static void sort_by(struct browser *browser, int column)
{
	browser->sort = (enum column_id)column;
	browser->reverse = false;
}

static void sort_by_change(struct browser *browser, int unused __attribute__((unused)))
{
	if (browser->session->baseline)
		sort_by(browser, COLUMN_CHANGE);
	else
		browser_say(browser, "There is no change to sort by without --baseline FILE.");
}

static void sort_next(struct browser *browser, int direction)
{
	int column = (int)browser_sort(browser);

	do
		column = (column + direction + COLUMNS) % COLUMNS;
	while (!browser_can_sort(browser, (enum column_id)column));
	sort_by(browser, column);
}

static void reverse(struct browser *browser, int unused __attribute__((unused)))
{
	browser->reverse = !browser->reverse;
}

static void next_tree(struct browser *browser, int unused __attribute__((unused)))
{
	enum view_id view = browser_table_level(browser)->view;
	const enum grouping *next = views[view].trees;

	if (!*next)
		browser_say(browser, "This view has no tree; tasks, locks and cgroups do.");
	if (browser->trees[view])
		while (*next++ != browser->trees[view])
			;
	browser->trees[view] = *next;
}

static void start_search(struct browser *browser, int unused __attribute__((unused)))
{
	if (browser_level(browser)->pane == PANE_TABLE)
		browser->prompt = PROMPT_SEARCH;
	else
		browser_say(browser, "Only tables can be filtered; 1 to 5 open one.");
}

static void toggle_waiting(struct browser *browser, int unused __attribute__((unused)))
{
	browser->only_waiting = !browser->only_waiting;
}

static void quit(struct browser *browser, int unused __attribute__((unused)))
{
	browser->quitting = true;
}

/* clang-format off */
const struct binding bindings[] = {
	{ .help = "Views" },
	{ "1 2 3 4 5", "callers, tasks, locks and objects, cgroups, holders", navigate_view,
	  { { '1', VIEW_CALLER }, { '2', VIEW_TASK }, { '3', VIEW_LOCK }, { '4', VIEW_CGROUP },
	    { '5', VIEW_HOLDER } } },
	{ "Tab Shift-Tab", "the next or the previous view", navigate_next_view,
	  { { PRESS_TAB, 1 }, { PRESS_BACK_TAB, -1 } } },
	{ "C", "the class: all locks, blocked tasks, kernel, file or user locks", navigate_next_class,
	  { { CLASS_KEY, 0 } } },
	{ "Enter", "a row's details, where a view key shows only its waits", navigate_enter,
	  { { PRESS_ENTER, 0 } } },
	{ "Esc Backspace", "back", navigate_back, { { PRESS_ESCAPE, 0 }, { PRESS_BACKSPACE, 0 } } },
	{ "i", "the verdict, all insights, and hotspots", navigate_pane, { { 'i', PANE_INSIGHTS } } },
	{ .help = "Rows" },
	{ "Up Down k j", "move; so do a click and the wheel", navigate_lines,
	  { { PRESS_UP, -1 }, { 'k', -1 }, { PRESS_DOWN, 1 }, { 'j', 1 },
	    { PRESS_WHEEL_UP, -WHEEL_LINES }, { PRESS_WHEEL_DOWN, WHEEL_LINES } } },
	{ "PgUp PgDn", "move by a screen", navigate_screens,
	  { { PRESS_PAGE_UP, -1 }, { PRESS_PAGE_DOWN, 1 } } },
	{ "Home End g G", "to the first or the last row", navigate_edge,
	  { { PRESS_HOME, false }, { 'g', false }, { PRESS_END, true }, { 'G', true } } },
	{ "Right Left", "expand or collapse a cgroup, a group or a stack", navigate_expand,
	  { { PRESS_RIGHT, true }, { PRESS_LEFT, false } } },
	{ "T", "tree or list: by process, by name or by path", next_tree, { { 'T', 0 } } },
	{ "t m a c", "sort by total, max, average or count", sort_by,
	  { { 't', COLUMN_WAIT_TOTAL }, { 'm', COLUMN_WAIT_MAX }, { 'a', COLUMN_AVG_WAIT },
	    { 'c', COLUMN_CONTENDED } } },
	{ "b", "sort by the change since the --baseline", sort_by_change, { { 'b', 0 } } },
	{ "< >", "sort by the previous or the next field", sort_next, { { '<', -1 }, { '>', 1 } } },
	{ "r", "reverse the order", reverse, { { 'r', 0 } } },
	{ "/", "filter rows as you type", start_search, { { '/', 0 } } },
	{ "n", "only what is waiting now", toggle_waiting, { { 'n', 0 } } },
	{ .help = "Time" },
	{ "Space", "pause or go on; collection never stops", time_keys_pause, { { ' ', 0 } } },
	{ "[ ] { }", "back or forth in time, by one interval or by ten", time_keys_step,
	  { { '[', -1 }, { ']', 1 }, { '{', -10 }, { '}', 10 } } },
	{ "( )", "to the previous or the next spike in the graph", time_jumps_spike,
	  { { '(', -1 }, { ')', 1 } } },
	{ "@", "go to a time, such as 03:10; so does a click on the graph", time_jumps_ask,
	  { { '@', 0 } } },
	{ "w", "window: 10 s, 60 s, since start, last interval", time_keys_next_window, { { 'w', 0 } } },
	{ "+ -", "a longer or a shorter delay", time_keys_change_delay,
	  { { '+', true }, { '=', true }, { '-', false } } },
	{ "z", "forget all waits so far", time_keys_reset, { { 'z', 0 } } },
	{ "s", "save the history as a recording", time_keys_save, { { 's', 0 } } },
	{ .help = "Other" },
	{ "? h F1", "this help", navigate_pane,
	  { { '?', PANE_HELP }, { 'h', PANE_HELP }, { PRESS_F1, PANE_HELP } } },
	{ "q F10 Ctrl-C", "quit", quit, { { 'q', 0 }, { PRESS_F10, 0 }, { PRESS_CONTROL('C'), 0 } } },
	{ 0 },
};
/* clang-format on */

/* Returns the binding of @key, and sets *@arg to the argument for its action; or returns NULL. */
static const struct binding *binding_of(int key, int *arg)
{
	for (const struct binding *binding = bindings; key && binding->help; binding++) {
		for (size_t i = 0; i < BINDING_KEYS_MAX; i++) {
			*arg = binding->keys[i].arg;
			if (binding->keys[i].key == key)
				return binding;
		}
	}
	return NULL;
}

static void press(struct browser *browser, int key)
{
	int arg;
	const struct binding *binding = binding_of(key, &arg);

	if (binding)
		binding->act(browser, arg);
}

bool keys_is_quit(int key)
{
	int arg;
	const struct binding *binding = binding_of(key, &arg);

	return binding && binding->act == quit;
}

/* Edits the prompt's text. Returns false for a key that keeps its usual action during the edit. */
static bool edit_prompt(struct browser *browser, int key)
{
	bool is_time = browser->prompt == PROMPT_TIME;
	char *text = is_time ? browser->typed_time : browser_level(browser)->search;
	size_t length = strlen(text);

	if (key == PRESS_ENTER) {
		browser->prompt = PROMPT_NONE;
		if (is_time && length)
			time_jumps_go_to_text(browser, text);
	} else if (key == PRESS_ESCAPE || (key == PRESS_BACKSPACE && !length)) {
		browser->prompt = PROMPT_NONE;
		length = 0;
	} else if (key == PRESS_CONTROL('U')) {
		length = 0;
	} else if (key == PRESS_BACKSPACE) {
		while (--length && str_continues_character(text[length]))
			;
	} else if (key < ' ' || key >= PRESS_UP) {
		return false;
	} else if (length + 1 < SEARCH_MAX) {
		text[length++] = (char)key;
	}
	text[length] = '\0';
	return true;
}

static void click(struct browser *browser, const struct click_area *area)
{
	if (area->target == TARGET_TAB)
		navigate_view(browser, (int)area->arg);
	else if (area->target == TARGET_TIME)
		time_jumps_go_to(browser, area->arg);
	else if (area->target == TARGET_KEY)
		press(browser, (int)area->arg);
	else if (area->target == TARGET_HEADING && area->arg == browser_sort(browser))
		reverse(browser, 0);
	else if (area->target == TARGET_HEADING)
		sort_by(browser, (int)area->arg);
	else if (area->arg == browser_level(browser)->cursor && browser_level(browser)->selected)
		navigate_enter(browser, 0);
	else
		cursor_select(browser, area->arg);
}

void keys_handle(struct browser *browser, const struct input *input, const struct canvas *canvas)
{
	const struct click_area *area =
		input->key == PRESS_CLICK ? canvas_click_area_at(canvas, input->x, input->y) : NULL;

	if (input->key == PRESS_OTHER)
		return;
	browser->message[0] = '\0';
	if (area) {
		browser->prompt = PROMPT_NONE;
		click(browser, area);
	} else if (!browser->prompt || !edit_prompt(browser, input->key)) {
		press(browser, input->key);
	}
	if (browser->prompt == PROMPT_SEARCH && browser_level(browser)->pane != PANE_TABLE)
		browser->prompt = PROMPT_NONE;
}
