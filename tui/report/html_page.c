// SPDX-License-Identifier: MIT
/*
 * Writes a single HTML page that needs no other file. The style sheet and the script are embedded.
 */
#include "tui/cli/coverage.h"
#include "tui/format/class_style.h"
#include "tui/format/sentence.h"
#include "tui/report/blocked.h"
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
	html_text(out, "<title>Locks on ", report->store->machine.host, "</title>\n");
	fprintf(out, "<style>\n%s</style></head><body>\n", html_style);
}

static void print_machine(const struct report *report)
{
	const struct machine *machine = &report->store->machine;
	char line[TEXT_MAX], length[FIGURE_MAX], end[FIGURE_MAX];
	FILE *out = report->out;

	html_text(out, "<h1>Locks on ", machine->host, "</h1>\n");
	snprintf(line, sizeof(line),
		 "Linux %s on %s, %u CPUs. %s up to %s, by locktop " LOCKTOP_VERSION ". ",
		 machine->release, machine->arch, machine->online_cpus,
		 text_time(length, report->selection.duration),
		 text_timestamp(end, report->selection.last->wall));
	html_text(out, "<p class=faint>", line, "");
	html_text(out, "", coverage_of(line, report->options, machine), "</p>\n");
}

static void print_verdict(const struct report *report)
{
	const struct verdict *verdict = &report->insights.verdict;
	char text[TEXT_MAX];

	fprintf(report->out, "<p id=verdict class=%s>", verdict_level_name(verdict->level));
	html_text(report->out, "<strong>",
		  sentence_statement(text, &verdict->headline, report->store), "</strong>");
	html_text(report->out, " ", sentence_statement(text, &verdict->detail, report->store),
		  "</p>\n");
}

/* Without kernel waits, the page still has the parts that say so. Other classes then have none. */
static bool has_section(const struct report *report, enum wait_class class)
{
	return report->classes & CLASS_BIT(class) &&
	       (class == CLASS_KERNEL || report_part(report, class)->items.count);
}

/* Lists the classes that have a section, those that the verdict notes first. Returns how many. */
static size_t order_sections(const struct report *report, enum wait_class order[WAIT_CLASSES])
{
	class_set noted = report->insights.verdict.noted;
	size_t count = 0;

	for (int pass = 0; pass < 2; pass++)
		for_each_class(class, pass ? ~noted : noted)
			if (has_section(report, class))
				order[count++] = class;
	return count;
}

static void print_link(FILE *out, enum wait_class class, const char *name, const char *title)
{
	fputs("<a href=#", out);
	html_id(out, class, name);
	fprintf(out, ">%s</a>", title);
}

static void print_links(const struct report *report, enum wait_class class)
{
	const struct options *options = report->options;

	fputs("<nav>", report->out);
	print_link(report->out, class, "flames", "Flame graphs");
	for (const enum view_id *view = options->views; view < options->views + options->view_count;
	     view++)
		print_link(report->out, class, views[*view].name, class_view_title(class, *view));
	fputs("</nav>\n", report->out);
}

static void print_figure(FILE *out, const char *label, const char *figure)
{
	fprintf(out, "<div><dt>%s", label);
	html_text(out, "<dd>", figure, "</div>");
}

/* The waiting time of each class, which links to its section. */
static void print_overview(const struct report *report)
{
	char figure[FIGURE_MAX];
	FILE *out = report->out;

	fputs("<dl>", out);
	for_each_class(class, report->selection.classes) {
		const char *time = text_time(figure, report->selection.totals[class].tally.time);

		if (has_section(report, class))
			fprintf(out,
				"<div><dt><a href=#%s>%s</a><dd>%s <small class=faint>of waiting</small></div>",
				wait_classes[class].name, wait_classes[class].title, time);
		else
			print_figure(out, wait_classes[class].title,
				     report->classes & CLASS_BIT(class) ? "no waits" :
									  "not traced");
	}
	if (report->profile.capacity)
		fprintf(out, "<div><dt><a href=#hotspots>CPUs busy</a><dd>%s</div>",
			text_percent(figure,
				     profile_share(&report->profile, report->profile.busy)));
	print_figure(out, "Lost", text_count(figure, report->selection.lost.waits));
	fputs("</dl>\n", out);
}

static void print_figures(FILE *out, const struct selection *part, enum wait_class class)
{
	const struct figures *total = &part->total;
	char figure[FIGURE_MAX];

	fputs("<dl>", out);
	print_figure(out, selection_is_estimate(part) ? "Waits, estimated" : "Waits",
		     text_count(figure, total->tally.count));
	if (class == CLASS_KERNEL)
		print_figure(out, "Spinning", text_time(figure, total->tally.spin));
	print_figure(out, "Asleep", text_time(figure, tally_sleep(&total->tally)));
	print_figure(out, total->flags & FIGURE_MAX_AT_LEAST ? "Longest, at least" : "Longest",
		     total->tally.count ? text_time(figure, total->tally.max) : "-");
	print_figure(out, "Waiting at the end", text_count(figure, total->waiting));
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

static int print_charts(const struct report *report, enum wait_class class)
{
	struct table total = { 0 };
	int err = report_total(report_part(report, class), &total);

	fputs("<div class=charts><section><h3>Tasks waiting</h3>\n", report->out);
	html_timeline(report->out, report_part(report, class));
	fputs("</section><section><h3>Lengths of waits</h3>\n", report->out);
	if (!err && total.order.count)
		html_histogram(report->out, &table_row(&total, 0)->lengths);
	else
		fputs(HTML_NONE, report->out);
	fputs("</section></div>\n", report->out);
	table_free(&total);
	return err ?: html_flames(report, class);
}

/* Outside kernel locks, the locks, files and devices say most, so their table precedes the charts.
 */
static int print_class(const struct report *report, enum wait_class class)
{
	const struct options *options = report->options;
	const enum view_id *end = options->views + options->view_count, *leading = NULL;
	int err = 0;

	fprintf(report->out, "<h2 id=%s>%s</h2>\n", wait_classes[class].name,
		wait_classes[class].title);
	print_links(report, class);
	print_figures(report->out, report_part(report, class), class);
	for (const enum view_id *view = options->views; view < end; view++)
		if (*view == VIEW_LOCK && class != CLASS_KERNEL)
			leading = view;
	if (leading)
		err = html_view(report, class, *leading);
	err = err ?: print_charts(report, class);
	for (const enum view_id *view = options->views; !err && view < end; view++)
		if (view != leading)
			err = html_view(report, class, *view);
	return err;
}

static void print_blocked(const struct report *report)
{
	struct blocked_groups groups;
	FILE *out = report->out;
	char line[TEXT_MAX];

	blocked_group_by_stack(&groups, report);
	if (groups.count)
		fputs("<h2>Still blocked at the end</h2>\n", out);
	array_for_each(group, &groups) {
		fputs("<details><summary>", out);
		for (size_t i = 0; i < group->named; i++)
			html_text(out, i ? "<br>" : "",
				  blocked_describe(line, report, group->oldest[i]), "");
		if (group->unnamed)
			fprintf(out, "<br>and %zu more with this stack", group->unnamed);
		fputs("</summary>", out);
		html_frames(out, stacks_walk(stacks_frames(report->store, group->stack)));
		fputs("</details>\n", out);
	}
	if (groups.left_out)
		fprintf(out, "<p>And %zu more with other stacks.</p>\n", groups.left_out);
}

int write_html(struct report *report)
{
	enum wait_class order[WAIT_CLASSES];
	size_t count = order_sections(report, order);
	int err = 0;

	print_head(report);
	print_machine(report);
	print_verdict(report);
	print_overview(report);
	print_insights_and_notes(report);
	for (size_t i = 0; !err && i < count; i++)
		err = print_class(report, order[i]);
	print_blocked(report);
	if (report->profile.capacity)
		html_hotspots(report);
	fprintf(report->out,
		"<p class=faint>~ marks an estimate, &gt; a lower bound and ? a guess.</p>\n<script>\n%s</script></body></html>\n",
		html_script);
	return err;
}
