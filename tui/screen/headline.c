// SPDX-License-Identifier: MIT
#include "tui/screen/headline.h"

#include <stdio.h>
#include <sys/param.h>

#include "tui/format/change_text.h"
#include "tui/format/sentence.h"
#include "tui/screen/insights_page.h"

/* There is room for this many characters from the start, which the sentences seldom exceed. */
#define USUAL_LENGTH 390
/* On a shorter terminal, a page such as the details needs the lines more. */
#define ABOVE_PAGE_ROWS_MIN 45

/* The verdict and the insight get this many lines at most, so that a few rows remain. */
static int most_lines(int rows)
{
	return rows >= 20 ? (rows - 4) / 2 : rows >= 16 ? 3 : rows >= 13 ? 2 : rows >= 12;
}

/* Drops the lines from @from up to @to, and marks the line before them. */
static void cut_lines(struct page *page, size_t from, size_t to)
{
	struct page_entry *entries = page->entries.items;

	if (from >= to)
		return;
	memmove(entries + from, entries + to, (page->entries.count - to) * sizeof(*entries));
	page->entries.count -= to - from;
	if (from)
		line_add(&entries[from - 1].line, STYLE_FAINT, "…");
}

static void write_insight(struct browser *browser, struct page *page, const struct insight *insight)
{
	char text[TEXT_MAX];

	page_wrap(page, "", 1, insights_page_style(insight->level),
		  sentence_of(text, insight, browser->store));
}

/* Writes the most urgent insight, and then the first advice if the page stays within @most lines.
 */
static void write_insights(struct browser *browser, struct page *page, size_t most)
{
	const struct insights *insights = &browser->insights;
	const struct insight *advice = insights->items;
	size_t left = insights->count - 1, lines;
	char more[FIGURE_MAX];
	struct line *last;

	write_insight(browser, page, insights->items);
	lines = page->entries.count;
	while (advice < insights->items + left && !advice->advises)
		advice++;
	if (advice > insights->items && advice->advises)
		write_insight(browser, page, advice);
	if (page->entries.count > most)
		page->entries.count = lines;
	left -= page->entries.count > lines;
	if (!left || page->err)
		return;
	snprintf(more, sizeof(more), "  i: %zu more", left);
	last = &page->entries.items[page->entries.count - 1].line;
	if (line_room(last) > text_width(more))
		line_right(last, STYLE_FAINT, more, last->limit - 1);
}

int headline_update(struct browser *browser)
{
	struct headline *headline = &browser->headline;
	struct page *page = &headline->page;
	int most = most_lines(browser->rows), verdict, excess;
	char text[TEXT_MAX];

	if (page->width != browser->columns)
		headline->height = howmany(USUAL_LENGTH, MAX(browser->columns - 2, 1));
	*page = (struct page){ .entries = page->entries, .width = browser->columns };
	page->entries.count = 0;
	if (!browser->all_waits.selection.last)
		return 0;
	if (*change_text_headline(text, &browser->trend))
		page_wrap(page, "", 1, insights_page_trend_style(browser->trend.direction), text);
	page_wrap(page, "", 1, insights_page_verdict_style(browser->insights.verdict.level),
		  sentence_verdict(text, &browser->insights.verdict, browser->store));
	verdict = (int)page->entries.count;
	if (browser->insights.count && most > 1)
		write_insights(browser, page, (size_t)MIN(most, browser->rows / 3));
	/* If the two do not fit, the verdict gives way until it has half of the lines. */
	excess = MAX((int)page->entries.count - most, 0);
	cut_lines(page, (size_t)MAX(verdict - excess, howmany(most, 2)), (size_t)verdict);
	cut_lines(page, (size_t)most, page->entries.count);
	headline->height = MAX(headline->height, (int)page->entries.count);
	return page->err;
}

int headline_height(const struct browser *browser)
{
	if (browser->levels[browser->depth].pane != PANE_TABLE &&
	    browser->rows < ABOVE_PAGE_ROWS_MIN)
		return 0;
	return MIN(browser->headline.height, most_lines(browser->rows));
}

void headline_draw(const struct browser *browser, struct canvas *canvas, int y)
{
	if (!headline_height(browser))
		return;
	array_for_each(entry, &browser->headline.page.entries) {
		line_join(canvas_line(canvas, y), &entry->line);
		canvas_add_click_area(canvas, y++, 0, TARGET_KEY, 'i');
	}
}
