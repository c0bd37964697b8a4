// SPDX-License-Identifier: MIT
#include "tui/screen/footer.h"

#include "tui/cli/coverage.h"
#include "tui/format/notes.h"
#include "tui/format/text.h"
#include "tui/screen/classes.h"
#include "tui/screen/input.h"

#define NOTE_ROWS_MIN 12
#define IN(pane) (1U << (pane))
#define ANYWHERE (~0U)

/* A narrow terminal drops the hints with the highest drop_order first. */
static const struct hint {
	const char *keys, *meaning;
	int key;
	unsigned int panes;
	int drop_order;
} hints[] = {
	{ "Enter", "details", PRESS_ENTER, IN(PANE_TABLE) | IN(PANE_INSIGHTS), 1 },
	{ "Esc", "back", PRESS_ESCAPE, ~IN(PANE_TABLE), 1 },
	{ "1-5", "view", PRESS_TAB, IN(PANE_TABLE), 1 },
	{ "1-5", "view these waits", PRESS_TAB, IN(PANE_DETAILS), 2 },
	{ "Enter", "open", PRESS_ENTER, IN(PANE_DETAILS), 2 },
	{ "C", "class", CLASS_KEY, IN(PANE_TABLE), 2 },
	{ "C", "class", CLASS_KEY, IN(PANE_DETAILS), 5 },
	{ "t/m/a/c", "sort", '>', IN(PANE_TABLE), 3 },
	{ "/", "filter", '/', IN(PANE_TABLE), 3 },
	{ "T", "tree", 'T', IN(PANE_TABLE), 7 },
	{ "n", "now", 'n', IN(PANE_TABLE), 7 },
	{ "Space", "pause", ' ', ~IN(PANE_HELP), 4 },
	{ "w", "window", 'w', ~IN(PANE_HELP), 5 },
	{ "[ ]", "time", '[', ~IN(PANE_HELP), 8 },
	{ "i", "insights", 'i', IN(PANE_TABLE) | IN(PANE_DETAILS), 8 },
	{ "s", "save", 's', IN(PANE_TABLE), 9 },
	{ "?", "help", '?', ~IN(PANE_HELP), 0 },
	{ "q", "quit", 'q', ANYWHERE, 0 },
};

#define DROP_ORDER_MAX 9

static const char *first_note(struct browser *browser, struct notes *notes)
{
	const struct machine *machine = &browser->store->machine;
	const struct losses *lost = &browser->all_waits.selection.lost;

	if (browser->rows < NOTE_ROWS_MIN)
		return NULL;
	if (browser_level(browser)->pane == PANE_TABLE && browser->table.selection) {
		notes_find_undecided(notes, browser->table.selection);
		if (notes->count)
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

static int width_of_hints(enum pane pane, int drop_order)
{
	int width = 0;

	for (const struct hint *hint = hints; hint < hints + ARRAY_SIZE(hints); hint++)
		if (hint->panes & IN(pane) && hint->drop_order <= drop_order)
			width += text_width(hint->keys) + text_width(hint->meaning) + 3;
	return width;
}

static void draw_hints(enum pane pane, struct canvas *canvas, int y)
{
	struct line *line = canvas_line(canvas, y);
	int drop_order = DROP_ORDER_MAX;

	while (drop_order && width_of_hints(pane, drop_order) > line_room(line) + 1)
		drop_order--;
	for (const struct hint *hint = hints; hint < hints + ARRAY_SIZE(hints); hint++) {
		int from = line->width;

		if (!(hint->panes & IN(pane)) || hint->drop_order > drop_order)
			continue;
		line_print(line, STYLE_TITLE, " %s", hint->keys);
		line_print(line, STYLE_PLAIN, " %s ", hint->meaning);
		canvas_add_click_area(canvas, y, from, TARGET_KEY, (size_t)hint->key);
	}
}

void footer_draw(struct browser *browser, struct canvas *canvas, int y)
{
	const struct level *level = browser_level(browser);
	struct notes notes;
	const char *note = first_note(browser, &notes);
	struct line *line = canvas_line(canvas, y);

	if (note) {
		line_add(line, STYLE_WARNING, " ! ");
		line_fit(line, STYLE_WARNING, note, line_room(line), CUT_END);
		canvas_add_click_area(canvas, y, 0, TARGET_KEY, 'i');
		line = canvas_line(canvas, ++y);
	}
	if (*browser->message) {
		line_add(line, STYLE_STRONG, " ");
		line_fit(line, STYLE_STRONG, browser->message, line_room(line), CUT_MIDDLE);
		return;
	}
	if (browser->searching || *level->search) {
		line_add(line, STYLE_TITLE, " Filter: ");
		line_fit(line, STYLE_STRONG, level->search, line_room(line) - 1, CUT_START);
		line_add(line, browser->searching ? STYLE_SELECTED : STYLE_PLAIN, " ");
	}
	if (browser->searching)
		line_add(line, STYLE_FAINT, "  Enter keeps it, Esc clears it");
	else
		draw_hints(level->pane, canvas, y);
}
