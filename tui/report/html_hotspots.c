// SPDX-License-Identifier: MIT
/* The HTML page's CPU profile. */
#include "tui/report/html.h"

static void print_hot_lines(const struct report *report, const profile_lines *lines,
			    bool with_stacks)
{
	char function[TEXT_MAX], share[FIGURE_MAX];
	FILE *out = report->out;

	fprintf(out, "<section><h3>%s</h3>\n", with_stacks ? "With their stacks" : "Functions");
	for (size_t at = 0; at < report_hot_count(report, lines); at++) {
		const struct profile_line *line = &lines->items[at];
		const char *rest = text_next_frame(function, sizeof(function), line->frames);

		fprintf(out, "%s class=\"hot%s\"><span>",
			with_stacks ? "<details class=entry><summary" : "<div class=entry><div",
			line->in_lock ? " lock" : "");
		html_text(out, "", text_percent(share, profile_share(&report->profile, line->time)),
			  "</span>");
		html_text(out, "", function, with_stacks ? "</summary>" : "</div></div>\n");
		if (with_stacks) {
			html_frames(out, stacks_walk(rest));
			fputs("</details>\n", out);
		}
	}
	fputs(lines->count ? "</section>" : HTML_NONE "</section>", out);
}

void html_hotspots(const struct report *report)
{
	const struct profile *profile = &report->profile;
	char text[TEXT_MAX], busy[FIGURE_MAX], in_lock[FIGURE_MAX];

	snprintf(
		text, sizeof(text),
		"Of all CPU time, sampled at %u Hz, %s was busy and %s was in lock code, which is coloured.",
		report->store->machine.frequency,
		text_percent(busy, profile_share(profile, profile->busy)),
		text_percent(in_lock, profile_share(profile, profile->in_lock)));
	fprintf(report->out, "<details class=part%s><summary><h2 id=hotspots>Hotspots</h2> ",
		report->insights.verdict.level == VERDICT_CALM ? "" : " open");
	html_text(report->out, "<span class=faint>CPUs ", busy, " busy</span></summary>\n");
	html_text(report->out, "<p>", text,
		  "</p><p class=about>" PROFILE_CAVEAT "</p><div class=columns>");
	print_hot_lines(report, &profile->functions, false);
	print_hot_lines(report, &profile->stacks, true);
	fputs("</div></details>\n", report->out);
}
