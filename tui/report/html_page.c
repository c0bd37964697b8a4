// SPDX-License-Identifier: MIT
/*
 * Writes a single HTML page that needs no other file. The style sheet and the script are embedded.
 */
#include "tui/cli/coverage.h"
#include "tui/format/sentence.h"
#include "tui/report/html.h"
#include "tui/report/writers.h"

#define EMBED(name, path)                                                                       \
	__asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection"); \
	extern const char(name)[] __attribute__((visibility("hidden")))

EMBED(html_style, "tui/report/page.css");
EMBED(html_script, "tui/report/page.js");

static void print_head(const struct report *report)
{
	FILE *out = report->out;

	fputs("<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>\n"
	      "<meta name=viewport content=\"width=device-width\">\n"
	      "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n",
	      out);
	html_text(out, "<title>Kernel locks on ", report->store->machine.host, "</title>\n");
	fprintf(out, "<style>\n%s</style></head><body>\n", html_style);
}

static void print_machine(const struct report *report)
{
	const struct machine *machine = &report->store->machine;
	char line[TEXT_MAX], length[FIGURE_MAX], end[FIGURE_MAX];
	FILE *out = report->out;

	html_text(out, "<h1>Kernel locks on ", machine->host, "</h1>\n");
	snprintf(line, sizeof(line),
		 "Linux %s on %s, %u CPUs. %s up to %s, by locktop " LOCKTOP_VERSION ". ",
		 machine->release, machine->arch, machine->online_cpus,
		 text_time(length, report->selection.duration),
		 text_timestamp(end, report->selection.last->wall));
	html_text(out, "<p class=faint>", line, "");
	html_text(out, "", coverage_of(line, report->options, machine), "</p>\n");
	fputs("<nav><a href=#flames>Flame graphs</a>", out);
	for (size_t i = 0; i < report->options->view_count; i++)
		fprintf(out, "<a href=#%s>%s</a>", views[report->options->views[i]].name,
			views[report->options->views[i]].title);
	fputs(report->profile.capacity ? "<a href=#hotspots>Hotspots</a></nav>\n" : "</nav>\n",
	      out);
}

static void print_figure(FILE *out, const char *label, const char *figure)
{
	fprintf(out, "<div><dt>%s", label);
	html_text(out, "<dd>", figure, "</div>");
}

static void print_figures(const struct report *report)
{
	const struct figures *total = &report->selection.totals[CLASS_KERNEL];
	char figure[FIGURE_MAX];
	FILE *out = report->out;

	fputs("<dl>", out);
	print_figure(out, selection_is_estimate(&report->selection) ? "Waits, estimated" : "Waits",
		     text_count(figure, total->tally.count));
	print_figure(out, "Spinning", text_time(figure, total->tally.spin));
	print_figure(out, "Asleep", text_time(figure, tally_sleep(&total->tally)));
	print_figure(out, total->flags & FIGURE_MAX_AT_LEAST ? "Longest, at least" : "Longest",
		     total->tally.count ? text_time(figure, total->tally.max) : "-");
	print_figure(out, "Waiting at the end", text_count(figure, total->waiting));
	print_figure(out, "Lost", text_count(figure, report->selection.lost.waits));
	fputs("</dl>\n", out);
}

static void print_item(FILE *out, const char *level, const char *text)
{
	fprintf(out, "<li class=%s", level);
	html_text(out, ">", text, "\n");
}

static void print_insights_and_notes(const struct report *report)
{
	char text[TEXT_MAX];

	fputs("<ul id=insights>\n", report->out);
	for (const struct insight *insight = report->insights.items;
	     insight < report->insights.items + report->insights.count; insight++)
		print_item(report->out, insight_level_name(insight->level),
			   sentence_of(text, insight, report->store));
	for (size_t i = 0; i < report->notes.count; i++)
		print_item(report->out, "faint", report->notes.texts[i]);
	array_for_each(note, &report->store->machine.notes)
		print_item(report->out, "faint", *note);
	fputs("</ul>\n", report->out);
}

static int print_charts(const struct report *report)
{
	struct table total = { 0 };
	int err = report_total(report, &total);

	fputs("<div class=charts><section><h2>Tasks waiting</h2>\n", report->out);
	html_timeline(report);
	fputs("</section><section><h2>Lengths of waits</h2>\n", report->out);
	if (!err && total.order.count)
		html_histogram(report->out, &table_row(&total, 0)->lengths);
	else
		fputs(HTML_NONE, report->out);
	fputs("</section></div>\n", report->out);
	table_free(&total);
	return err ?: html_flames(report);
}

static void print_blocked(const struct report *report)
{
	const struct open_wait *wait = report_next_blocked(report, NULL);
	char line[TEXT_MAX];

	if (wait)
		fputs("<h2>Blocked, cause unknown</h2><p class=faint>These are outside the totals.</p>\n",
		      report->out);
	for (; wait; wait = report_next_blocked(report, wait)) {
		html_text(report->out, "<details><summary>",
			  report_describe_blocked(line, report, wait), "</summary>");
		html_frames(report->out,
			    stacks_walk(stacks_frames(report->store, wait->key.stack)));
		fputs("</details>\n", report->out);
	}
}

int write_html(struct report *report)
{
	int err;

	print_head(report);
	print_machine(report);
	print_figures(report);
	print_insights_and_notes(report);
	err = print_charts(report) ?: html_views(report);
	print_blocked(report);
	if (report->profile.capacity)
		html_hotspots(report);
	fprintf(report->out,
		"<p class=faint>~ marks an estimate, &gt; a lower bound and ? a guess.</p>\n<script>\n%s</script></body></html>\n",
		html_script);
	return err;
}
