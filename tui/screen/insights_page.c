// SPDX-License-Identifier: MIT
#include "tui/screen/insights_page.h"

#include <stdio.h>

#include "model/base/hash.h"
#include "model/query/profile.h"
#include "tui/cli/coverage.h"
#include "tui/format/change_text.h"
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

enum style insights_page_trend_style(enum direction direction)
{
	static const enum style styles[] = { [DIRECTION_UNKNOWN] = STYLE_WARNING,
					     [DIRECTION_SAME] = STYLE_PLAIN,
					     [DIRECTION_BETTER] = STYLE_CALM,
					     [DIRECTION_WORSE] = STYLE_ALARM,
					     [DIRECTION_MIXED] = STYLE_WARNING };

	return styles[direction];
}

/* Adds a sentence whose lines open the subject of @insight. */
static void write_sentence(struct page *page, const char *bullet, enum style style,
			   const char *text, const struct insight *insight)
{
	size_t first = page->entries.count;

	page_wrap(page, bullet, *bullet ? 3 : 1, style, text);
	for (size_t at = first; at < page->entries.count; at++) {
		page->entries.items[at].step = insight->subject;
		page->entries.items[at].classes = insight->classes;
		if (*bullet)
			page->entries.items[at].identity = hash_add(
				hash_text(insight->rule, strlen(insight->rule)), at - first);
	}
}

static void write_sentences(struct browser *browser)
{
	const struct insights *insights = &browser->insights;
	const struct insight *behind = &insights->items[insights->count];
	struct page *page = &browser->page;
	char text[TEXT_MAX];

	/* The verdict leads to the waits that it names, or else to the most urgent insight. */
	if (insights->total == insights->count || !behind->subject.grouping)
		behind = insights->items;
	write_sentence(page, "", insights_page_verdict_style(insights->verdict.level),
		       sentence_verdict(text, &insights->verdict, browser->store), behind);
	if (insights->count)
		page_heading(page, "Insights");
	for (const struct insight *insight = insights->items;
	     insight < insights->items + insights->count; insight++)
		write_sentence(page, "›", insights_page_style(insight->level),
			       sentence_of(text, insight, browser->store), insight);
}

static void write_trend(struct page *page, const struct trend *trend)
{
	char text[TEXT_MAX];

	if (!*change_text_verdict(text, trend))
		return;
	page_heading(page, "Since the baseline");
	page_wrap(page, "", 1, insights_page_trend_style(trend->direction), text);
	page_wrap(page, "", 1, STYLE_PLAIN, change_text_source(text, trend));
	for (size_t i = 0; change_text_warning(text, trend, i); i++)
		page_wrap(page, "!", 3, STYLE_WARNING, text);
}

static void write_notes(struct browser *browser)
{
	const struct machine *machine = &browser->store->machine;
	struct page *page = &browser->page;
	char coverage[TEXT_MAX];
	struct notes notes;

	notes_find(&notes, &browser->all_waits.selection);
	notes_add_vmlinux(&notes, &browser->all_waits.selection);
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

	write_sentences(browser);
	write_trend(&browser->page, &browser->trend);
	write_notes(browser);
	if (!err && profile.capacity)
		write_hotspots(&browser->page, &profile);
	profile_free(&profile);
	return err;
}
