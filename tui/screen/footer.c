// SPDX-License-Identifier: MIT
#include "tui/screen/footer.h"

#include <stdio.h>

#include "tui/cli/coverage.h"
#include "tui/format/change_text.h"
#include "tui/format/notes.h"
#include "tui/format/text.h"
#include "tui/screen/classes.h"
#include "tui/screen/cursor.h"
#include "tui/screen/input.h"

#define NOTE_ROWS_MIN 12
#define IN(pane) (1U << (pane))
#define ANYWHERE (~0U)

/* A narrow terminal drops the hints with the highest drop order first. */
static const struct hint {
	const char *keys, *meaning;
	int key;
	unsigned int panes;
	int drop_order, drop_order_in_replay;
} hints[] = {
	{ "Enter", "details", PRESS_ENTER, IN(PANE_TABLE) | IN(PANE_INSIGHTS), 1, 1 },
	{ "Esc", "back", PRESS_ESCAPE, ~IN(PANE_TABLE), 1, 1 },
	{ "PgDn PgUp", "scroll", PRESS_PAGE_DOWN, IN(PANE_HELP), 1, 1 },
	{ "1-5", "view", PRESS_TAB, IN(PANE_TABLE), 1, 1 },
	{ "1-5", "view these waits", PRESS_TAB, IN(PANE_DETAILS), 2, 2 },
	{ "Enter", "open", PRESS_ENTER, IN(PANE_DETAILS), 2, 2 },
	{ "C", "class", CLASS_KEY, IN(PANE_TABLE), 2, 3 },
	{ "C", "class", CLASS_KEY, IN(PANE_DETAILS), 5, 6 },
	{ "t/m/a/c", "sort", '>', IN(PANE_TABLE), 3, 5 },
	{ "/", "filter", '/', IN(PANE_TABLE), 3, 5 },
	{ "T", "tree", 'T', IN(PANE_TABLE), 7, 8 },
	{ "n", "now", 'n', IN(PANE_TABLE), 7, 8 },
	{ "Space", "pause", ' ', ~IN(PANE_HELP), 4, 9 },
	{ "w", "window", 'w', ~IN(PANE_HELP), 5, 4 },
	{ "( )", "spike", ')', IN(PANE_TABLE), 9, 2 },
	{ "@", "go to", '@', IN(PANE_TABLE), 10, 2 },
	{ "[ ]", "time", '[', ~IN(PANE_HELP), 8, 6 },
	{ "i", "insights", 'i', IN(PANE_TABLE) | IN(PANE_DETAILS), 8, 7 },
	{ "s", "save", 's', IN(PANE_TABLE), 9, 10 },
	{ "?", "help", '?', ~IN(PANE_HELP), 0, 0 },
	{ "q", "quit", 'q', ANYWHERE, 0, 0 },
};

#define DROP_ORDER_MAX 10
/* The room at the right end for the count of a page's lines that are below the screen. */
#define MORE_WIDTH 11

static const char *first_note(struct browser *browser, struct notes *notes)
{
	const struct machine *machine = &browser->store->machine;
	const struct losses *lost = &browser->all_waits.selection.lost;
	char warning[TEXT_MAX];

	if (browser->rows < NOTE_ROWS_MIN)
		return NULL;
	if (browser_level(browser)->pane == PANE_TABLE && browser->table.selection) {
		notes_find_undecided(notes, browser->table.selection);
		if (notes->count)
			return notes->texts[0];
	}
	if (change_text_warning(warning, &browser->trend, 0)) {
		snprintf(notes->texts[0], sizeof(*notes->texts), "%.190s", warning);
		return notes->texts[0];
	}
	notes_find(notes, &browser->all_waits.selection);
	if (machine->notes.count > machine->start_notes)
		return machine->notes.items[machine->notes.count - 1];
	/* A few missed waits are normal on a busy machine, and the header already counts them. */
	if (notes->count &&
	    (lost->detail ||
	     lost->waits + lost->stacks > browser->all_waits.selection.total.tally.count / 1000))
		return notes->texts[0];
	if (*coverage_of_recording(notes->texts[0], sizeof(*notes->texts),
				   browser->session->options, machine))
		return notes->texts[0];
	return machine->notes.count ? machine->notes.items[0] : NULL;
}

int footer_height(struct browser *browser)
{
	struct notes notes;

	return first_note(browser, &notes) ? 2 : 1;
}

static bool is_shown(struct browser *browser, const struct hint *hint, int drop_order)
{
	return hint->panes & IN(browser_level(browser)->pane) &&
	       (browser->session->options->replay ? hint->drop_order_in_replay :
						    hint->drop_order) <= drop_order;
}

static int width_of_hints(struct browser *browser, int drop_order)
{
	int width = 0;

	for (const struct hint *hint = hints; hint < hints + ARRAY_SIZE(hints); hint++)
		if (is_shown(browser, hint, drop_order))
			width += text_width(hint->keys) + text_width(hint->meaning) + 3;
	return width;
}

static void draw_hints(struct browser *browser, struct canvas *canvas, int y)
{
	struct line *line = canvas_line(canvas, y);
	int room = line_room(line) - (browser_level(browser)->pane == PANE_TABLE ? 0 : MORE_WIDTH);
	int drop_order = DROP_ORDER_MAX;

	while (drop_order && width_of_hints(browser, drop_order) > room + 1)
		drop_order--;
	for (const struct hint *hint = hints; hint < hints + ARRAY_SIZE(hints); hint++) {
		int from = line->width;

		if (!is_shown(browser, hint, drop_order))
			continue;
		line_print(line, STYLE_TITLE, " %s", hint->keys);
		line_print(line, STYLE_PLAIN, " %s ", hint->meaning);
		canvas_add_click_area(canvas, y, from, TARGET_KEY, (uint64_t)hint->key);
	}
}

/* Shows that a page goes on below the screen. */
static void draw_more(struct browser *browser, struct canvas *canvas, int y)
{
	size_t shown = browser_level(browser)->top + browser->capacity;
	struct line *line = canvas_line(canvas, y);
	char count[FIGURE_MAX], more[2 * FIGURE_MAX];

	if (cursor_positions(browser) <= shown)
		return;
	snprintf(more, sizeof(more), "▼ %s more",
		 text_count(count, cursor_positions(browser) - shown));
	if (text_width(more) >= line_room(line))
		return;
	line_right(line, STYLE_STRONG, more, line->limit - 1);
	canvas_add_click_area(canvas, y, line->width - text_width(more), TARGET_KEY,
			      PRESS_PAGE_DOWN);
}

/* The insights page has every note in full. */
static void draw_note(struct canvas *canvas, int y, const char *note)
{
	struct line *line = canvas_line(canvas, y);
	const char *more;

	line_add(line, STYLE_WARNING, " ! ");
	more = text_width(note) > line_room(line) ? " i: more" : "";
	line_fit(line, STYLE_WARNING, note, line_room(line) - text_width(more), CUT_END);
	line_add(line, STYLE_FAINT, more);
	canvas_add_click_area(canvas, y, 0, TARGET_KEY, 'i');
}

static void draw_typed(struct line *line, const char *label, const char *text, bool with_cursor)
{
	line_print(line, STYLE_TITLE, " %s: ", label);
	line_fit(line, STYLE_STRONG, text, line_room(line) - 1, CUT_START);
	line_add(line, with_cursor ? STYLE_SELECTED : STYLE_PLAIN, " ");
}

void footer_draw(struct browser *browser, struct canvas *canvas, int y)
{
	const struct level *level = browser_level(browser);
	struct notes notes;
	const char *note = first_note(browser, &notes);
	struct line *line = canvas_line(canvas, y);

	if (note) {
		draw_note(canvas, y, note);
		line = canvas_line(canvas, ++y);
	}
	if (*browser->message) {
		line_add(line, STYLE_STRONG, " ");
		line_fit(line, STYLE_STRONG, browser->message, line_room(line), CUT_MIDDLE);
		return;
	}
	if (browser->prompt == PROMPT_TIME) {
		draw_typed(line, "Go to", browser->typed_time, true);
		line_add(line, STYLE_FAINT,
			 "  as in 03:10, 2026-12-25 03:10, or 15m before the end");
	} else if (browser->prompt == PROMPT_SEARCH) {
		draw_typed(line, "Filter", level->search, true);
		line_add(line, STYLE_FAINT, "  Enter keeps it, Esc clears it");
	} else {
		if (*level->search)
			draw_typed(line, "Filter", level->search, false);
		draw_hints(browser, canvas, y);
		if (level->pane != PANE_TABLE)
			draw_more(browser, canvas, y);
	}
}
