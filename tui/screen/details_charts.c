// SPDX-License-Identifier: MIT
/*
 * The charts of the details page: a histogram of wait lengths, and the history of waiting.
 */
#include "tui/screen/details.h"

#include "tui/format/text.h"
#include "tui/screen/graph.h"

#define BANDS_MAX 12
#define HISTORY_HEIGHT 3

int details_histogram(struct details *details)
{
	struct band bands[BANDS_MAX];
	size_t count = histogram_bands(&table_row(&details->total, 0)->lengths, bands, BANDS_MAX);
	char figure[FIGURE_MAX];
	uint64_t most = 0;

	if (count)
		page_heading(details->page, "Lengths of waits");
	for (size_t at = 0; at < count; at++)
		most = bands[at].count > most ? bands[at].count : most;
	for (const struct band *band = bands; band < bands + count; band++) {
		struct line *line = &page_add(details->page)->line;

		line_right(line, STYLE_PLAIN, text_time(figure, band->from), 11);
		line_add(line, STYLE_FAINT, " to");
		line_right(line, STYLE_PLAIN, text_time(figure, band->to), 24);
		line_right(line, band->count ? STYLE_STRONG : STYLE_FAINT,
			   text_count(figure, band->count), 32);
		line_add(line, STYLE_PLAIN, " ");
		if (line_room(line) > 1)
			line_bar(line, STYLE_CALM, (double)band->count / (double)most,
				 line_room(line) - 1);
	}
	return 0;
}

int details_history(struct details *details)
{
	struct page *page = details->page;
	struct line *lines[HISTORY_HEIGHT];

	page_heading(page, "History");
	for (int at = 0; at < HISTORY_HEIGHT; at++)
		page_add(page);
	if (page->err)
		return page->err;
	for (size_t at = 0; at < HISTORY_HEIGHT; at++)
		lines[at] = &page->entries.items[page->entries.count - HISTORY_HEIGHT + at].line;
	return graph_draw(details->browser, browser_level(details->browser)->steps, lines,
			  HISTORY_HEIGHT);
}
