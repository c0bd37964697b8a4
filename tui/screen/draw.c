// SPDX-License-Identifier: MIT
#include "tui/screen/draw.h"

#include "tui/screen/footer.h"
#include "tui/screen/header.h"
#include "tui/screen/rows.h"
#include "tui/screen/view_cache.h"

/* Below this there is no room to spare for the footer. */
#define FOOTER_ROWS_MIN 6

struct area {
	int y, height;
};

static struct area body_of(struct browser *browser)
{
	int rows = browser->rows < CANVAS_ROWS_MAX ? browser->rows : CANVAS_ROWS_MAX;
	int y = header_height(browser->rows);

	return (struct area){ y,
			      rows - y - (rows >= FOOTER_ROWS_MIN ? footer_height(browser) : 0) };
}

size_t draw_capacity(struct browser *browser)
{
	int height = body_of(browser).height;
	int fitting = browser_level(browser)->pane == PANE_TABLE ?
			      height - 1 :
			      height * page_columns(browser->columns);

	return fitting > 1 ? (size_t)fitting : 1;
}

uint64_t draw_stale_at(const struct browser *browser)
{
	return browser->heard + 2 * browser->delay + SECOND;
}

/* Scrolls no further than keeps the screen full and the cursor on it. */
static void scroll_to_cursor(struct browser *browser)
{
	size_t capacity = draw_capacity(browser), count = view_cache_count(browser);
	struct level *level = browser_level(browser);

	if (level->top + capacity > count)
		level->top = count > capacity ? count - capacity : 0;
	if (level->pane == PANE_HELP)
		return;
	if (level->top > level->cursor)
		level->top = level->cursor;
	if (level->top + capacity <= level->cursor)
		level->top = level->cursor - capacity + 1;
}

/* Tables of a part would only slow the reading down. */
static bool draw_progress(struct browser *browser, struct canvas *canvas)
{
	int progress = browser_progress(browser);
	struct line *line = canvas_line(canvas, canvas->rows / 2);

	if (progress < 0)
		return false;
	line_print(line, STYLE_STRONG, " Reading the recording… %3d%% ", progress);
	line_bar(line, STYLE_CALM, progress / 100.0, line_room(line) - 1);
	return true;
}

int draw_screen(struct browser *browser, struct canvas *canvas)
{
	const struct level *level = browser_level(browser);
	int err = canvas_start(canvas, browser->columns, browser->rows);
	struct area body;

	if (err || draw_progress(browser, canvas))
		return err;
	err = view_cache_update(browser) ?: header_draw(browser, canvas);
	if (err)
		return err;
	body = body_of(browser);
	scroll_to_cursor(browser);
	if (level->pane == PANE_TABLE)
		err = rows_draw(browser, canvas, body.y, body.height);
	else
		page_draw(&browser->page, canvas, body.y, body.height, level->top,
			  level->pane == PANE_HELP ? SIZE_MAX : level->cursor);
	footer_draw(browser, canvas, body.y + body.height);
	return err;
}
