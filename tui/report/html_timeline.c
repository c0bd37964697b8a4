// SPDX-License-Identifier: MIT
/*
 * The HTML page's timelines, one for each class. A bar is a run of whole intervals and is as wide
 * as they are long, so it can tell their true times and never reaches into a gap.
 */
#include "tui/report/html.h"

#include <math.h>
#include <sys/param.h>

#define BARS_MAX 240
#define TICKS_MAX 8

/* The label of a tick beyond these percentages would not fit on a narrow page, or on any. */
#define TICK_LATE 80
#define TICK_LAST 90

/* A run ends with whatever is left of an interval, which can be too short to say anything alone. */
#define SLIVER (DELAY_MIN / 2)

struct bar {
	const struct interval *first, *last;
	double tasks, peak; /* that waited on average, and in the busiest interval */
	uint64_t lost;
};

struct lane {
	FILE *out;
	const struct selection *part;
	enum wait_class class;
	uint64_t start, span;
	double before; /* the tasks that waited on average in the baseline, or -1 */
	double top;    /* the number of tasks at the top of the axis */
};

static double tasks_in(uint64_t time, uint64_t duration)
{
	return duration ? (double)time / (double)duration : 0;
}

static double percent_of_span(const struct lane *lane, uint64_t length)
{
	return tasks_in(length, lane->span) * 100;
}

/* The lost waits that may be of @class. */
static uint64_t lost_in(const struct interval *interval, enum wait_class class)
{
	uint64_t lost = interval->lost.waits;

	for_each_class(other, CLASS_SET_ALL & ~CLASS_BIT(class))
		lost -= MIN(lost, interval->lost.of_class[other].waits);
	return lost;
}

static bool is_sliver(const struct interval *interval)
{
	return interval->end - interval->start < SLIVER;
}

static bool extends(const struct lane *lane, const struct bar *bar, const struct interval *next)
{
	return next <= lane->part->last && next->start <= bar->last->end &&
	       (is_sliver(next) || bar->last->end - bar->first->start < lane->span / BARS_MAX);
}

static bool has_peak(const struct bar *bar)
{
	return bar->last > bar->first + is_sliver(bar->last);
}

/* Moves a zeroed @bar to the first bar, and any other to the next. Returns false at the end. */
static bool next_bar(const struct lane *lane, struct bar *bar)
{
	const struct interval *at = bar->last ? bar->last + 1 : lane->part->first;
	uint64_t time = 0;

	if (at > lane->part->last)
		return false;
	*bar = (struct bar){ .first = at };
	do {
		uint64_t waited = selection_time_in(lane->part, at, lane->class);

		time += waited;
		if (!is_sliver(at))
			bar->peak = fmax(bar->peak, tasks_in(waited, at->end - at->start));
		bar->lost += lost_in(at, lane->class);
		bar->last = at++;
	} while (extends(lane, bar, at));
	bar->tasks = tasks_in(time, bar->last->end - bar->first->start);
	bar->peak = has_peak(bar) ? fmax(bar->peak, bar->tasks) : bar->tasks;
	return true;
}

/* A round number whose half is round too. It is at least one task, so a brief wait stays small. */
static double top_for(double peak)
{
	static const double steps[] = { 1, 2, 4, 6, 8, 10 };
	double decade = pow(10, floor(log10(fmax(peak, 1))));
	size_t at = 0;

	while (at + 1 < ARRAY_SIZE(steps) && steps[at] * decade * 1.01 < peak)
		at++;
	return steps[at] * decade;
}

static uint64_t wall_at_start(const struct interval *interval)
{
	return interval->wall - (interval->end - interval->start);
}

static void print_range(const struct lane *lane, uint64_t from, uint64_t to)
{
	char clock[FIGURE_MAX];

	html_text(lane->out, "\" title=\"", html_clock(clock, "%F %T", from), " to ");
	html_text(lane->out, "", html_clock(clock, to - from < 3600 * SECOND ? "%T" : "%F %T", to),
		  ": ");
}

static void print_place(const struct lane *lane, uint64_t start, uint64_t end)
{
	fprintf(lane->out, " style=\"left:%.3f%%;width:%.3f%%",
		percent_of_span(lane, start - lane->start), percent_of_span(lane, end - start));
}

/* Prints the gap before @next, if there is one. Returns whether there is. */
static bool print_gap(const struct lane *lane, const struct interval *next)
{
	if (next == lane->part->first || next->start <= next[-1].end)
		return false;
	fputs("<i class=gap", lane->out);
	print_place(lane, next[-1].end, next->start);
	print_range(lane, next[-1].wall, wall_at_start(next));
	fputs("not recorded\"></i>", lane->out);
	return true;
}

static void print_bar(const struct lane *lane, const struct bar *bar)
{
	char figure[FIGURE_MAX];

	fputs(bar->lost ? "<i class=lost" : "<i", lane->out);
	print_place(lane, bar->first->start, bar->last->end);
	fprintf(lane->out, ";--mean:%.1f%%;--peak:%.1f%%", bar->tasks / lane->top * 100,
		bar->peak / lane->top * 100);
	print_range(lane, wall_at_start(bar->first), bar->last->wall);
	html_text(lane->out, "", text_amount(figure, bar->tasks), " tasks");
	if (has_peak(bar))
		html_text(lane->out, ", at most ", text_amount(figure, bar->peak), "");
	if (bar->lost)
		fprintf(lane->out, "; %s waits lost", text_count(figure, bar->lost));
	fputs("\"></i>", lane->out);
}

/* In seconds. */
static uint64_t tick_step(uint64_t span)
{
	static const uint64_t steps[] = { 1,   2,   5,	  10,	15,   30,    60,    120,   300,
					  600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400 };
	uint64_t needed = span / TICKS_MAX / SECOND + 1;

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		if (steps[i] >= needed)
			return steps[i];
	return roundup(needed, 86400);
}

/* The first time from @wall on at which the local clock shows a multiple of @step seconds. */
static uint64_t next_tick(uint64_t wall, uint64_t step)
{
	time_t seconds = (time_t)howmany(wall, SECOND);
	struct tm local = { 0 };
	uint64_t shown;

	localtime_r(&seconds, &local);
	shown = (uint64_t)(seconds + local.tm_gmtoff);
	return ((uint64_t)seconds + roundup(shown, step) - shown) * SECOND;
}

/* The clock can be stepped during a run, so each tick goes by the interval that follows it. */
static void print_ticks(const struct lane *lane)
{
	uint64_t step = tick_step(lane->span), from = lane->start;
	const char *format = step < 60	  ? "%T" :
			     step < 21600 ? "%R" :
			     step < 86400 ? "%a %R" :
					    "%b %d";
	char clock[FIGURE_MAX];
	int count = 0;

	fputs("<div class=ticks>", lane->out);
	for (const struct interval *at = lane->part->first; at <= lane->part->last; at++) {
		while (from <= at->end && count <= 2 * TICKS_MAX) {
			uint64_t wall = next_tick(at->wall - (at->end - from), step);
			uint64_t time = at->end - (at->wall - wall);
			double place = percent_of_span(lane, time - lane->start);

			if (wall > at->wall || place > TICK_LAST)
				break;
			fprintf(lane->out, "<span%s style=left:%.2f%%>",
				place > TICK_LATE ? " class=late" : "", place);
			html_text(lane->out, "", html_clock(clock, format, wall), "</span>");
			from = time + step * SECOND * 3 / 4;
			count++;
		}
		from = MAX(from, at->end);
	}
	/* A run of under a second may pass no round time. */
	if (!count)
		html_text(lane->out, "<span>",
			  html_clock(clock, "%T", wall_at_start(lane->part->first)), "</span>");
	fputs("</div>", lane->out);
}

/* What the timelines have drawn that needs a word of explanation. */
struct legend {
	bool axes, peaks, gaps, losses, baseline;
};

static void print_plot(struct lane *lane, struct legend *legend)
{
	double peak = lane->before;

	for (struct bar bar = { 0 }; next_bar(lane, &bar);)
		peak = fmax(peak, bar.peak);
	lane->top = top_for(peak);
	fprintf(lane->out,
		"<div class=plot><div class=scale><span>%g task%s</span><span>%g</span><span>0</span></div><div class=bars>",
		lane->top, lane->top > 1 ? "s" : "", lane->top / 2);
	for (struct bar bar = { 0 }; next_bar(lane, &bar);) {
		legend->gaps |= print_gap(lane, bar.first);
		legend->peaks |= has_peak(&bar);
		legend->losses |= bar.lost;
		print_bar(lane, &bar);
	}
	if (lane->before >= 0) {
		fprintf(lane->out, "<hr style=bottom:%.1f%%>", lane->before / lane->top * 100);
		legend->baseline = true;
	}
	fputs("</div>", lane->out);
	print_ticks(lane);
	fputs("</div>", lane->out);
	legend->axes = true;
}

static void print_lane(const struct report *report, enum wait_class class, struct legend *legend)
{
	const struct selection *part = report_part(report, class);
	struct lane lane = { report->out,
			     part,
			     class,
			     part->first->start,
			     .span = part->last->end - part->first->start,
			     .before = -1 };
	uint64_t time = part->total.tally.time;
	char figure[FIGURE_MAX];

	fprintf(lane.out, "<div class=\"lane %s\"><p><a href=#%s>%s</a>",
		verdict_notes_class(&report->insights.verdict, class) ? "noted" : "quiet",
		wait_classes[class].name, wait_classes[class].title);
	html_text(lane.out, "<span><strong>", text_amount(figure, tasks_in(time, part->duration)),
		  "</strong> tasks on average</span>");
	if (report->baseline && report->comparison.classes & CLASS_BIT(class)) {
		lane.before = comparison_rate_before(&report->comparison, CLASS_BIT(class));
		html_text(lane.out, "<span>", text_amount(figure, lane.before),
			  " in the baseline</span>");
	}
	fprintf(lane.out, "<small>%s, summed over tasks</small></p>", text_time(figure, time));
	print_plot(&lane, legend);
	fputs("</div>\n", lane.out);
}

static void print_legend(const struct report *report, const struct legend *legend)
{
	char zone[FIGURE_MAX];

	if (!legend->axes)
		return;
	html_text(report->out, "<p class=about>Times are in ",
		  html_clock(zone, "%Z", report->selection.last->wall),
		  ". Each class has its own scale.");
	if (legend->peaks)
		fputs(" A bar is an average, and its pale part is its busiest interval.",
		      report->out);
	if (legend->baseline)
		fputs(" The dashed line is the average in the baseline.", report->out);
	if (legend->gaps)
		fputs(" Hatched time was not recorded, and is in no figure.", report->out);
	if (legend->losses)
		fputs(" A red line on top marks where waits were lost.", report->out);
	fputs("</p>", report->out);
}

void html_timelines(const struct html_page *page, const enum wait_class order[WAIT_CLASSES])
{
	const struct report *report = page->report;
	struct legend legend = { 0 };

	fputs("<section id=overview><h2>Tasks waiting</h2>\n", page->out);
	for (const enum wait_class *class = order; class < order + WAIT_CLASSES; class ++) {
		if (html_has_section(report, *class))
			print_lane(report, *class, &legend);
		else if (report->selection.classes & CLASS_BIT(*class))
			fprintf(page->out,
				"<div class=\"lane empty\"><p>%s</p><p class=faint>%s</p></div>\n",
				wait_classes[*class].title,
				report->classes & CLASS_BIT(*class) ? "no waits" : "not traced");
	}
	print_legend(report, &legend);
	fputs("</section>\n", page->out);
}
