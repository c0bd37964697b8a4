// SPDX-License-Identifier: MIT
#include "tui/screen/draw.h"

#include <sys/param.h>

#include "tui/screen/cursor.h"
#include "tui/screen/details.h"
#include "tui/screen/footer.h"
#include "tui/screen/header.h"
#include "tui/screen/headline.h"
#include "tui/screen/help.h"
#include "tui/screen/insights_page.h"
#include "tui/screen/rows.h"
#include "tui/screen/view_cache.h"

#define FOOTER_ROWS_MIN 6

/* The number of lines between the header and the footer. */
static int body_height(struct browser *browser)
{
	int rows = MIN(browser->rows, CANVAS_ROWS_MAX);

	return rows - header_height(browser) -
	       (rows >= FOOTER_ROWS_MIN ? footer_height(browser) : 0);
}

static int update_page(struct browser *browser)
{
	static int (*const writers[])(struct browser *) = {
		[PANE_DETAILS] = details_write,
		[PANE_INSIGHTS] = insights_page_write,
		[PANE_HELP] = help_write,
	};
	uint64_t hash = view_cache_page_hash(browser);
	int err;

	if (hash == browser->page_hash)
		return 0;
	page_start(&browser->page, browser->columns);
	err = writers[browser_level(browser)->pane](browser) ?: browser->page.err;
	browser->page_hash = err ? 0 : hash;
	return err;
}

int draw_update(struct browser *browser)
{
	bool is_table = browser_level(browser)->pane == PANE_TABLE;
	int err = view_cache_update(browser) ?: headline_update(browser), height;

	if (!err && !is_table)
		err = update_page(browser);
	if (err)
		return err;
	cursor_follow(browser);
	height = body_height(browser);
	browser->capacity = (size_t)MAX(1, is_table ? rows_capacity(browser, height) :
						      height * page_columns(browser->columns));
	return 0;
}

/* Scrolls as little as it takes to keep the screen full and the cursor visible. */
static void scroll_to_cursor(struct browser *browser)
{
	size_t capacity = browser->capacity, count = cursor_positions(browser);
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

/* While a recording is being read, shows only a progress bar: queries would slow the reading. */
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
	int y, height;

	if (err || draw_progress(browser, canvas))
		return err;
	err = draw_update(browser) ?: header_draw(browser, canvas);
	if (err)
		return err;
	y = header_height(browser);
	height = body_height(browser);
	scroll_to_cursor(browser);
	if (level->pane == PANE_TABLE)
		err = rows_draw(browser, canvas, y, height);
	else
		page_draw(&browser->page, canvas, y, height, level->top,
			  level->pane == PANE_HELP ? SIZE_MAX : level->cursor);
	footer_draw(browser, canvas, y + height);
	return err;
}
