// SPDX-License-Identifier: MIT
/* The top of the HTML page: the verdict, the findings, and what the page does and does not cover.
 */
#include "tui/report/html.h"

#include "tui/cli/coverage.h"
#include "tui/format/change_text.h"
#include "tui/format/sentence.h"

static enum view_id view_of(const struct options *options, enum grouping subject)
{
	enum view_id view = VIEW_LOCK;

	for (enum view_id other = 0; other < VIEWS; other++)
		if (views[other].grouping == subject)
			view = other;
	return options_have_view(options, view) ? view : options->views[0];
}

/* A subject can span several rows, so the link leads to the one that has its heaviest item. */
static struct html_link link_of(const struct report *report, const struct insight *insight)
{
	struct html_link link = { .view = view_of(report->options, insight->subject.grouping) };
	uint64_t most = 0;

	for_each_class(class, report->classes & (insight->classes ?: CLASS_SET_ALL)) {
		const struct selection *part = report_part(report, class);

		array_for_each(item, &part->items) {
			if ((link.exists && item->figures.tally.time <= most) ||
			    !grouping_matches(report->store, item->key, insight->subject))
				continue;
			link = (struct html_link){ true, class, link.view,
						   (size_t)(item - part->items.items) };
			most = item->figures.tally.time;
		}
	}
	return link;
}

void html_find_links(struct html_page *page)
{
	const struct insights *insights = &page->report->insights;

	for (size_t i = 0; i < insights->count; i++)
		if (insights->items[i].subject.grouping != GROUPING_NONE)
			page->links[i] = link_of(page->report, &insights->items[i]);
}

static void print_verdict(const struct report *report)
{
	const struct verdict *verdict = &report->insights.verdict;
	/* A page that saw nothing must not look like an all-clear. */
	const char *level = report->classes ? verdict_level_name(verdict->level) : "unknown";
	char text[TEXT_MAX];

	fprintf(report->out, "<div id=verdict class=\"box %s\"><span class=badge>%s</span>", level,
		level);
	html_text(report->out, "<p><strong>",
		  sentence_statement(text, &verdict->headline, report->store), "</strong>");
	html_text(report->out, " ", sentence_statement(text, &verdict->detail, report->store),
		  "</p></div>\n");
}

static void print_trend(FILE *out, const struct trend *trend)
{
	const char *direction = trend_direction_name(trend->direction);
	char headline[TEXT_MAX], text[TEXT_MAX];

	if (!*change_text_headline(headline, trend))
		return;
	fprintf(out, "<div id=trend class=\"box %s\"><span class=badge>%s</span><div>",
		comparison_scopes_differ(trend->comparison) ? "warning" : direction, direction);
	html_text(out, "<p><strong>", headline, "</strong>");
	/* The verdict starts with the headline. */
	html_text(out, "", change_text_verdict(text, trend) + strlen(headline), "</p>");
	for (size_t i = 0; change_text_warning(text, trend, i); i++)
		html_text(out, "<p class=warning>", text, "</p>");
	fputs("</div></div>\n", out);
}

static void print_findings(const struct html_page *page)
{
	const struct report *report = page->report;
	char text[TEXT_MAX];

	fputs("<ul id=insights>", page->out);
	for (size_t i = 0; i < report->insights.count; i++) {
		const struct insight *insight = &report->insights.items[i];

		fprintf(page->out, "\n<li class=%s", insight_level_name(insight->level));
		html_text(page->out, ">", sentence_of(text, insight, report->store), "");
		if (page->links[i].exists)
			fprintf(page->out, " <a href=#finding-%zu>See its row</a>", i + 1);
	}
	fputs("</ul>\n", page->out);
}

static void print_notes(const struct report *report)
{
	const note_list *of_machine = &report->store->machine.notes;

	if (!report->notes.count && !of_machine->count)
		return;
	fprintf(report->out, "<div id=notes class=\"box%s\"><span class=badge>limits</span><ul>\n",
		report->selection.lost.waits ? " warning" : "");
	for (size_t i = 0; i < report->notes.count; i++)
		html_text(report->out, "<li>", report->notes.texts[i], "\n");
	array_for_each(note, of_machine)
		html_text(report->out, "<li>", *note, "\n");
	fputs("</ul></div>\n", report->out);
}

static void print_period(FILE *out, const struct selection *selection)
{
	const struct interval *first = selection->first, *last = selection->last;
	uint64_t start = first->wall - (first->end - first->start);
	uint64_t missing = last->end - first->start - selection->duration;
	char figures[2][FIGURE_MAX];
	bool same_day = !strcmp(html_clock(figures[0], "%F %z", start),
				html_clock(figures[1], "%F %z", last->wall));

	html_text(out, "", html_clock(figures[0], same_day ? "%F %T" : "%F %T %Z", start), " to ");
	html_text(out, "", html_clock(figures[0], same_day ? "%T %Z" : "%F %T %Z", last->wall), "");
	if (strcmp(html_clock(figures[0], "%z", last->wall), "+0000") != 0)
		html_text(out, " (UTC", figures[0], ")");
	fprintf(out, ", %s traced", text_time(figures[0], selection->duration));
	if (missing >= SECOND)
		fprintf(out, " and %s not recorded", text_time(figures[0], missing));
}

static void print_run(FILE *out, const char *title, const struct selection *selection)
{
	const struct machine *machine = &selection->store->machine;
	char count[FIGURE_MAX];

	fprintf(out, "<p class=run>%s", title);
	print_period(out, selection);
	html_text(out, ". ", machine->host, ", ");
	html_text(out, "Linux ", machine->release, " on ");
	html_text(out, "", machine->arch, ", ");
	fprintf(out, "%u CPU%s. Lost&nbsp;waits:&nbsp;%s.", machine->online_cpus,
		machine->online_cpus == 1 ? "" : "s", text_count(count, selection->lost.waits));
}

void html_summary(const struct html_page *page)
{
	const struct report *report = page->report;
	const struct machine *machine = &report->store->machine;
	char text[TEXT_MAX];

	html_text(page->out, "<header><h1>Locks on ", machine->host, "</h1>\n");
	print_verdict(report);
	print_trend(page->out, &report->trend);
	print_findings(page);
	print_notes(report);
	print_run(page->out, "", &report->selection);
	html_text(page->out, "<br>", coverage_of(text, report->options, machine), "</p>\n");
	if (report->baseline) {
		print_run(page->out, "Baseline: ", &report->comparison.before);
		fputs("</p>\n", page->out);
	}
	fputs("</header>\n", page->out);
}
