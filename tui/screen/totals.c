// SPDX-License-Identifier: MIT
#include "tui/screen/totals.h"

#include "tui/screen/classes.h"

/* The usual most that each figure takes, with the gap after it. */
#define CLASS_WIDTH 7
#define NARROW_CLASS_WIDTH 5
#define NOW_WIDTH 18
#define WAITS_WIDTH 10
#define SPINNING_WIDTH 19

#define WIDE_LINE 72

/* A class with this many tasks waiting on average stands out. */
#define MANY_TASKS 0.5
#define MUCH_SPINNING 0.1 /* of all CPUs */

/* Adds a label, and returns the column at which a figure of @width after it ends. */
static int start_figure(struct line *line, const char *label, int width)
{
	line_print(line, STYLE_LABEL, " %s ", label);
	return line->width + width - 1;
}

static double per_second(const struct selection *all, uint64_t amount)
{
	return (double)amount * SECOND / (double)(all->duration ?: 1);
}

static double average_tasks(const struct selection *all, uint64_t time)
{
	return per_second(all, time) / SECOND;
}

/* The mark for a figure that adds up the waits of @classes. */
static const char *mark_of(const struct selection *all, class_set classes)
{
	for_each_class(class, classes)
		if (selection_estimates(all, &all->totals[class]))
			return "~";
	return "";
}

static void draw_each_class(struct browser *browser, struct line *line)
{
	const struct selection *all = &browser->all_waits.selection;
	char figure[FIGURE_MAX];

	for_each_class(class, CLASS_SET_ALL) {
		const char *unseen = classes_why_unseen(browser, CLASS_BIT(class));
		double tasks = average_tasks(all, all->totals[class].tally.time);
		int end = start_figure(line, wait_classes[class].name,
				       line->limit >= WIDE_LINE ? CLASS_WIDTH : NARROW_CLASS_WIDTH);

		if (unseen)
			line_print(line, STYLE_FAINT, "%s ", unseen);
		else
			line_print(line, tasks >= MANY_TASKS ? STYLE_WARNING : STYLE_STRONG, "%s%s",
				   mark_of(all, CLASS_BIT(class)), text_amount(figure, tasks));
		line_pad(line, STYLE_PLAIN, end);
	}
}

void totals_draw_classes(struct browser *browser, struct line *line)
{
	static const char heading[] = " Tasks waiting: ";
	struct line figures;

	line_start(&figures, line->limit);
	draw_each_class(browser, &figures);
	if (line->limit >= WIDE_LINE && figures.width + text_width(heading) <= line->limit)
		line_add(line, STYLE_LABEL, heading);
	line_join(line, &figures);
}

static void draw_now(const struct browser *browser, struct line *line)
{
	class_set seen = browser->store->machine.classes & browser->session->options->classes;
	struct figures open = classes_unknown_waits(browser);
	int end = start_figure(line, "Now", NOW_WIDTH);
	char figure[FIGURE_MAX];

	figures_merge(&open, &browser->all_waits.selection.total);
	/* A zero would vouch for the classes that are out of sight. */
	line_add(line, STYLE_STRONG,
		 open.waiting || seen == CLASS_SET_ALL ? text_count(figure, open.waiting) :
							 "none seen");
	if (open.waiting)
		line_print(line, open.oldest >= SECOND ? STYLE_ALARM : STYLE_PLAIN, " (%s%s)",
			   open.flags & FIGURE_OLDEST_AT_LEAST ? ">" : "",
			   text_time(figure, open.oldest));
	line_pad(line, STYLE_PLAIN, end);
}

static void draw_rate(struct browser *browser, struct line *line)
{
	const struct selection *all = &browser->all_waits.selection;
	class_set shown = browser_level(browser)->classes;
	int end = start_figure(line, "Waits", WAITS_WIDTH);
	char figure[FIGURE_MAX];
	uint64_t count = 0;

	for_each_class(class, shown)
		count += all->totals[class].tally.count;
	if (classes_why_unseen(browser, shown))
		line_add(line, STYLE_FAINT, "-");
	else
		line_print(line, STYLE_STRONG, "%s%s/s", mark_of(all, shown),
			   text_amount(figure, per_second(all, count)));
	line_pad(line, STYLE_PLAIN, end);
}

static void draw_spinning(const struct browser *browser, struct line *line)
{
	const struct selection *all = &browser->all_waits.selection;
	double cpus = average_tasks(all, all->totals[CLASS_KERNEL].tally.spin);
	double share = cpus / (browser->store->machine.online_cpus ?: 1);
	int end = start_figure(line, "Spinning", SPINNING_WIDTH);
	char figure[FIGURE_MAX], percent[FIGURE_MAX];

	if (classes_why_unseen(browser, CLASS_BIT(CLASS_KERNEL)))
		line_add(line, STYLE_FAINT, "-");
	else
		line_print(line, share >= MUCH_SPINNING ? STYLE_ALARM : STYLE_STRONG,
			   "%s%s CPUs (%s)", mark_of(all, CLASS_BIT(CLASS_KERNEL)),
			   text_amount(figure, cpus), text_percent(percent, share));
	line_pad(line, STYLE_PLAIN, end);
}

void totals_draw_activity(struct browser *browser, struct line *line)
{
	uint64_t lost = browser->all_waits.selection.lost.waits;
	char figure[FIGURE_MAX];

	draw_now(browser, line);
	draw_rate(browser, line);
	draw_spinning(browser, line);
	start_figure(line, "Lost", 0);
	line_add(line, lost ? STYLE_WARNING : STYLE_STRONG, text_count(figure, lost));
}
