// SPDX-License-Identifier: MIT
#include "tui/screen/insights_page.h"

#include <stdio.h>

#include "model/base/hash.h"
#include "model/query/profile.h"
#include "tui/cli/coverage.h"
#include "tui/format/notes.h"
#include "tui/format/sentence.h"

#define HOT_FUNCTIONS 20

enum style insights_page_style(enum insight_level level)
{
	static const enum style styles[] = { [INSIGHT_CALM] = STYLE_CALM,
					     [INSIGHT_NOTE] = STYLE_PLAIN,
					     [INSIGHT_WARNING] = STYLE_WARNING,
					     [INSIGHT_ALARM] = STYLE_ALARM };

	return styles[level];
}

enum style insights_page_verdict_style(enum verdict_level level)
{
	static const enum style styles[] = { [VERDICT_CALM] = STYLE_CALM,
					     [VERDICT_NOTABLE] = STYLE_WARNING,
					     [VERDICT_SEVERE] = STYLE_ALARM };

	return styles[level];
}

static void write_verdict(struct browser *browser)
{
	const struct verdict *verdict = &browser->insights.verdict;
	char text[TEXT_MAX];

	page_wrap(&browser->page, "", 1, insights_page_verdict_style(verdict->level),
		  browser->all_waits.selection.last ?
			  sentence_verdict(text, verdict, browser->store) :
			  "There is nothing to judge yet.");
}

static void write_insight(struct browser *browser, const struct insight *insight)
{
	struct page *page = &browser->page;
	size_t first = page->entries.count;
	char text[TEXT_MAX];

	page_wrap(page, "›", 3, insights_page_style(insight->level),
		  sentence_of(text, insight, browser->store));
	for (size_t at = first; at < page->entries.count; at++) {
		page->entries.items[at].step = insight->subject;
		page->entries.items[at].identity =
			hash_add(hash_text(insight->rule, strlen(insight->rule)), at - first);
	}
}

static void write_notes(struct browser *browser)
{
	const struct machine *machine = &browser->store->machine;
	struct page *page = &browser->page;
	char coverage[TEXT_MAX];
	struct notes notes;

	notes_find(&notes, &browser->all_waits.selection);
	coverage_of(coverage, browser->session->options, machine);
	if (*coverage || notes.count || machine->notes.count)
		page_heading(page, "What is missing");
	if (*coverage)
		page_wrap(page, "!", 3, STYLE_PLAIN, coverage);
	for (size_t i = 0; i < notes.count; i++)
		page_wrap(page, "!", 3, STYLE_PLAIN, notes.texts[i]);
	array_for_each(note, &machine->notes)
		page_wrap(page, "!", 3, STYLE_PLAIN, *note);
}

static void write_hotspots(struct page *page, const struct profile *profile)
{
	char text[TEXT_MAX], share[FIGURE_MAX];

	page_heading(page, "Hotspots, in parts of all CPU time");
	page_add(page);
	page_add_field(page, "Busy", STYLE_STRONG,
		       text_percent(share, profile_share(profile, profile->busy)));
	page_add_field(page, "In lock code", STYLE_STRONG,
		       text_percent(share, profile_share(profile, profile->in_lock)));
	for (size_t at = 0; at < profile->functions.count && at < HOT_FUNCTIONS; at++) {
		const struct profile_line *hot = &profile->functions.items[at];
		struct line *line = &page_add(page)->line;

		line_right(line, STYLE_STRONG,
			   text_percent(share, profile_share(profile, hot->time)), 7);
		line_add(line, STYLE_PLAIN, "  ");
		text_next_frame(text, sizeof(text), hot->frames);
		line_fit(line, hot->in_lock ? STYLE_WARNING : STYLE_PLAIN, text, line_room(line),
			 CUT_END);
	}
	page_wrap(page, "!", 3, STYLE_PLAIN, PROFILE_CAVEAT);
}

int insights_page_write(struct browser *browser)
{
	struct profile profile = { 0 };
	int err = profile_build(&profile, &browser->all_waits.selection);

	write_verdict(browser);
	if (browser->insights.count)
		page_heading(&browser->page, "Insights");
	for (size_t i = 0; i < browser->insights.count; i++)
		write_insight(browser, &browser->insights.items[i]);
	write_notes(browser);
	if (!err && profile.capacity)
		write_hotspots(&browser->page, &profile);
	profile_free(&profile);
	return err;
}
