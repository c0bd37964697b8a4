// SPDX-License-Identifier: MIT
#include "tui/screen/details.h"

#include <errno.h>
#include <stdio.h>

#include "tui/format/notes.h"
#include "tui/format/text.h"
#include "tui/screen/view_cache.h"

static int (*const sections[])(struct details *) = {
	details_identity,      details_figures,	 details_now,	     details_holder_stacks,
	details_waiter_stacks, details_rankings, details_cache_line, details_histogram,
	details_history,       details_longest,	 details_places,
};

void details_portion(const struct details *details, struct line *line,
		     const struct figures *figures)
{
	uint64_t total = selection_total_time(details->selection, figures);
	const char *mark = figures->flags & WAIT_ESTIMATED ? "~" : "";
	char figure[FIGURE_MAX], marked[2 * FIGURE_MAX];
	/* Such tasks are outside the totals, so their age is all the time that they have. */
	bool blocked = figures->flags & WAIT_LOCK_UNKNOWN && !figures->tally.time;

	line_right(line, STYLE_STRONG,
		   total && !blocked ?
			   text_percent(figure, (double)figures->tally.time / (double)total) :
			   "-",
		   8);
	snprintf(marked, sizeof(marked), "%s%s", blocked ? ">" : mark,
		 text_time(figure, blocked ? figures->oldest : figures->tally.time));
	line_right(line, STYLE_PLAIN, marked, 19);
	snprintf(marked, sizeof(marked), "%s%s", mark, text_count(figure, figures->tally.count));
	line_right(line, STYLE_PLAIN, figures->tally.count ? marked : "-", 27);
	line_add(line, STYLE_FAINT, figures->tally.count == 1 ? " wait   " : " waits  ");
}

int details_write(struct browser *browser)
{
	const struct level *level = browser_level(browser);
	struct details details = {
		.browser = browser,
		.page = &browser->page,
		.store = browser->store,
		.selection = view_cache_select(browser, &browser->focused, level->steps),
		.subject = browser->steps[level->first_step],
		.scratch = view_cache_lend_table(browser),
	};
	struct notes notes;
	int err;

	if (!details.selection)
		return -ENOMEM;
	notes_find_undecided(&notes, details.selection);
	if (notes.count)
		page_wrap(details.page, "!", 3, STYLE_WARNING, notes.texts[0]);
	if (!details.selection->items.count) {
		page_wrap(
			details.page, "", 1, STYLE_PLAIN,
			browser->only_waiting ?
				"None of these waits is open now. Press n for all waits." :
				"There are no such waits in this window. Esc goes back, and w widens it.");
		return 0;
	}
	err = table_build(&details.whole, details.selection, &(struct table_spec){ .sort = FIELD_WAIT_TOTAL }) ?:
		      table_fill_histograms(&details.whole, 0, 1);
	for (size_t i = 0; !err && i < ARRAY_SIZE(sections); i++)
		err = sections[i](&details);
	table_free(&details.whole);
	return err;
}
