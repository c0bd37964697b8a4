// SPDX-License-Identifier: MIT
/*
 * Writes a single HTML page that needs no other file. The style sheet and the script are embedded.
 */
#include "tui/format/class_style.h"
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
	      "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
	      "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n",
	      out);
	html_text(out, "<title>Locks on ", report->store->machine.host, "</title>\n");
	fprintf(out, "<style>\n%s</style></head><body>\n", html_style);
}

static bool has_changed(const struct report *report, enum wait_class class)
{
	return (report->trend.better | report->trend.worse) & CLASS_BIT(class);
}

static bool goes_before(const struct report *report, enum wait_class a, enum wait_class b)
{
	const struct verdict *verdict = &report->insights.verdict;
	const struct figures *totals = report->selection.totals;

	if (has_changed(report, a) != has_changed(report, b))
		return has_changed(report, a);
	if (verdict_notes_class(verdict, a) != verdict_notes_class(verdict, b))
		return verdict_notes_class(verdict, a);
	return totals[a].tally.time > totals[b].tally.time;
}

/* The classes that changed come first, then those that the verdict notes, then the heavier. */
static void order_classes(const struct report *report, enum wait_class order[WAIT_CLASSES])
{
	for_each_class(class, CLASS_SET_ALL) {
		size_t at = class;

		for (; at && goes_before(report, class, order[at - 1]); at--)
			order[at] = order[at - 1];
		order[at] = class;
	}
}

static void print_toolbar(const struct report *report, const enum wait_class order[WAIT_CLASSES])
{
	FILE *out = report->out;

	fputs("<div id=toolbar><input id=search class=scripted type=search autocomplete=off spellcheck=false"
	      " aria-label=Search placeholder=\"Search rows and stacks (/)\"><output id=found></output>\n"
	      "<nav><a href=#verdict>Verdict</a>",
	      out);
	for (const enum wait_class *class = order; class < order + WAIT_CLASSES; class ++)
		if (html_has_section(report, *class))
			fprintf(out, "<a href=#%s>%s</a>", wait_classes[*class].name,
				wait_classes[*class].title);
	if (blocked_next(report, NULL))
		fputs("<a href=#still-blocked>Still blocked</a>", out);
	if (report->profile.capacity)
		fputs("<a href=#hotspots>Hotspots</a>", out);
	fputs("<a href=#key>Key</a></nav></div>\n", out);
}

/* Unless the options list views, the page goes from the locks to who held them and who waited. */
static const enum view_id *order_views(const struct options *options)
{
	static const enum view_id usual[VIEWS] = { VIEW_LOCK, VIEW_HOLDER, VIEW_TASK, VIEW_CALLER,
						   VIEW_CGROUP };

	return options->view_count == VIEWS ? usual : options->views;
}

static void print_link(FILE *out, enum wait_class class, const char *name, const char *title)
{
	fputs("<a href=#", out);
	html_id(out, class, name);
	fprintf(out, ">%s</a>", title);
}

static void print_links(const struct report *report, enum wait_class class)
{
	const enum view_id *order = order_views(report->options);

	fputs("<nav>", report->out);
	for (size_t i = 0; i < report->options->view_count; i++)
		print_link(report->out, class, views[order[i]].name,
			   class_view_title(class, order[i]));
	print_link(report->out, class, "flames", "Flame graphs");
	print_link(report->out, class, "lengths", "Lengths of waits");
	fputs("</nav>\n", report->out);
}

static void print_figure(FILE *out, const char *label, const char *figure)
{
	fprintf(out, "<div><dt>%s", label);
	html_text(out, "<dd>", figure, "</div>");
}

static void print_figures(FILE *out, const struct selection *part, enum wait_class class)
{
	const struct figures *total = &part->total;
	char figure[FIGURE_MAX];

	fputs("<dl class=figures>", out);
	print_figure(out, selection_is_estimate(part) ? "Waits, estimated" : "Waits",
		     text_count(figure, total->tally.count));
	print_figure(out, "Asleep, summed", text_time(figure, tally_sleep(&total->tally)));
	if (class == CLASS_KERNEL)
		print_figure(out, "Spinning, summed", text_time(figure, total->tally.spin));
	print_figure(out, total->flags & FIGURE_MAX_AT_LEAST ? "Longest, at least" : "Longest",
		     total->tally.count ? text_time(figure, total->tally.max) : "-");
	print_figure(out, "Waiting at the end", text_count(figure, total->waiting));
	fputs("</dl>\n", out);
}

static int print_lengths(const struct report *report, enum wait_class class)
{
	struct table total = { 0 };
	int err = report_total(report_part(report, class), &total);

	fputs("<section class=lengths id=", report->out);
	html_id(report->out, class, "lengths");
	fputs("><h3>Lengths of waits</h3>\n", report->out);
	if (!err && total.order.count)
		html_histogram(report->out, &table_row(&total, 0)->lengths);
	else
		fputs(HTML_NONE, report->out);
	fputs("</section>\n", report->out);
	table_free(&total);
	return err;
}

/* A section starts closed unless there is a reason to read it, so a calm page is short. */
static bool starts_open(const struct html_page *page, enum wait_class class)
{
	const struct report *report = page->report;

	for (size_t i = 0; i < report->insights.count; i++)
		if (page->links[i].exists && page->links[i].class == class)
			return true;
	return verdict_notes_class(&report->insights.verdict, class) ||
	       has_changed(report, class) || options_choose_classes(report->options) ||
	       report->options->views_given;
}

static int print_class(const struct html_page *page, enum wait_class class)
{
	const struct report *report = page->report;
	const struct selection *part = report_part(report, class);
	const enum view_id *order = order_views(report->options);
	char time[FIGURE_MAX];
	int err = 0;

	fprintf(page->out,
		"<details class=part%s><summary><h2 id=%s>%s</h2> <span class=faint>%s of waiting, summed</span></summary>\n",
		starts_open(page, class) ? " open" : "", wait_classes[class].name,
		wait_classes[class].title, text_time(time, part->total.tally.time));
	print_figures(page->out, part, class);
	print_links(report, class);
	for (size_t i = 0; !err && i < report->options->view_count; i++)
		err = html_view(page, class, order[i]);
	err = err ?: html_flames(report, class);
	err = err ?: print_lengths(report, class);
	fputs("</details>\n", page->out);
	return err;
}

static void print_blocked(const struct report *report)
{
	struct blocked_groups groups;
	FILE *out = report->out;
	char line[TEXT_MAX];

	blocked_group_by_stack(&groups, report);
	if (!groups.count)
		return;
	fputs("<details class=part open><summary><h2 id=still-blocked>Still blocked at the end</h2></summary>\n",
	      out);
	array_for_each(group, &groups) {
		fputs("<details class=entry><summary>", out);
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
	fputs("</details>\n", out);
}

static void print_key(FILE *out, bool compared)
{
	fputs("<footer id=key><h2>Key</h2><dl>\n"
	      "<dt>summed<dd>Added up over all tasks. Ten tasks that wait for one second make 10 s, so a sum can exceed the time traced.\n"
	      "<dt>active time<dd>The time that tasks spent on a CPU or in the waits on this page.\n"
	      "<dt>spin<dd>Waiting that kept a CPU busy. The rest of the waiting was sleep.\n"
	      "<dt>share<dd>A row's part of the waiting in its class. After a holder or its state, their part of the row's waiting.\n"
	      "<dt>p99<dd>99 of 100 waits were no longer than this, within 10%.\n"
	      "<dt>~ &gt; ?<dd>An estimate, a lower bound and a guess.\n"
	      "<dt>(readers)<dd>The lock was held for reading, by tasks that the kernel does not record.\n"
	      "<dt>" OTHER_LABEL
	      "<dd>Waits that lost some detail for lack of room. They count in the sums.\n"
	      "<dt>lost waits<dd>Waits that could not be traced. They are in no figure.\n",
	      out);
	if (compared)
		fputs("<dt>ms/s<dd>Summed waiting for each second traced, so that runs of different lengths compare. 1 s/s is one task that waits all the time.\n"
		      "<dt>new, gone<dd>Rows that only this run has, or only the baseline. Rows match by their names, and a change sorts by its size.\n",
		      out);
	fputs("</dl><p>Written by locktop " LOCKTOP_VERSION ".</p></footer>\n", out);
}

int write_html(struct report *report)
{
	struct html_page page = { report, .out = report->out };
	enum wait_class order[WAIT_CLASSES];
	int err = 0;

	order_classes(report, order);
	html_find_links(&page);
	print_head(report);
	html_summary(&page);
	print_toolbar(report, order);
	html_timelines(&page, order);
	for (size_t i = 0; !err && i < WAIT_CLASSES; i++)
		if (html_has_section(report, order[i]))
			err = print_class(&page, order[i]);
	print_blocked(report);
	if (report->profile.capacity)
		html_hotspots(report);
	print_key(page.out, report->baseline);
	fprintf(page.out, "<script>\n%s</script></body></html>\n", html_script);
	return err;
}
