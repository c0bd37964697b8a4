// SPDX-License-Identifier: MIT
#include "tui/screen/details.h"

#include <errno.h>

#include "tui/format/notes.h"
#include "tui/screen/view_cache.h"

static int (*const sections[])(struct details *) = {
	details_identity,  details_figures, details_change,   details_holding,
	details_now,	   details_stacks,  details_rankings, details_cache_line,
	details_histogram, details_history, details_longest,  details_topology,
};

int details_write(struct browser *browser)
{
	const struct level *level = browser_level(browser);
	struct details details = {
		.browser = browser,
		.page = &browser->page,
		.store = browser->store,
		.selection = view_cache_select(browser, &browser->details_waits, level->steps),
		.subject = browser->steps[level->first_step],
		.scratch = &browser->table,
	};
	struct notes notes;
	int err;

	/* The sections reuse the memory of the table, which is rebuilt when it next shows. */
	browser->table_hash = 0;
	if (!details.selection || view_cache_compare(browser, details.selection, level->steps))
		return -ENOMEM;
	notes_find_undecided(&notes, details.selection);
	if (notes.count)
		page_wrap(details.page, "!", 3, STYLE_WARNING, notes.texts[0]);
	if (!details.selection->items.count && browser->table_changes.before.items.count &&
	    !browser->only_waiting)
		return details_vanished(&details);
	if (!details.selection->items.count) {
		page_wrap(details.page, "", 1, STYLE_PLAIN,
			  browser->only_waiting ?
				  "None of these waits is open now. Press n for all waits." :
				  NO_SUCH_WAITS);
		return 0;
	}
	err = table_build(&details.total, details.selection,
			  &(struct table_spec){ .sort = FIELD_WAIT_TOTAL,
						.with_holdings = true,
						.comparison = &browser->table_changes });
	err = err ?: table_fill_histograms(&details.total, 0, 1);
	for (size_t i = 0; !err && i < ARRAY_SIZE(sections); i++)
		err = sections[i](&details);
	table_free(&details.total);
	return err;
}
