// SPDX-License-Identifier: MIT
#include "tui/screen/header.h"

#include <stdio.h>

#include "tui/format/sentence.h"
#include "tui/format/title.h"
#include "tui/screen/graph.h"
#include "tui/screen/input.h"
#include "tui/screen/insights_page.h"

static int graph_height(int rows)
{
	return rows >= 45 ? 3 : rows >= 32 ? 2 : rows >= 16;
}

#define TITLE_ROWS_MIN 10
#define SCALE_ROWS_MIN 8
#define INSIGHT_ROWS_MIN 13
#define TABS_ROWS_MIN 4
/* The most that the totals need with their long labels. */
#define LONG_TOTALS_WIDTH 110

int header_height(int rows)
{
	return (rows >= TITLE_ROWS_MIN) + (rows >= SCALE_ROWS_MIN) + graph_height(rows) +
	       (rows >= INSIGHT_ROWS_MIN) + (rows >= TABS_ROWS_MIN);
}

static void describe_moment(struct browser *browser, struct line *line)
{
	const struct selection *whole = &browser->whole.selection;
	const struct window *window = &windows[browser->window];
	uint64_t pin = browser->store->pin, now = clock_now();
	char figure[FIGURE_MAX];

	if (pin && pin < browser->frozen)
		line_print(line, STYLE_CHOSEN, " PAUSED -%s ",
			   text_seconds(figure, browser->frozen - pin));
	else if (pin)
		line_add(line, STYLE_CHOSEN, " PAUSED ");
	else if (!browser->ended && now >= browser_stale_at(browser))
		line_print(line, STYLE_ALARM, "STALE %s",
			   text_seconds(figure, now - browser->heard));
	line_print(line, STYLE_STRONG, "  %s", window->name);
	if (whole->last && (whole->duration < window->span - window->span / 8 ||
			    whole->duration - whole->duration / 8 > window->span))
		line_print(line, STYLE_FAINT, " (%s)", text_seconds(figure, whole->duration));
	if (browser->session->set_delay)
		line_print(line, STYLE_PLAIN, "  every %s", text_seconds(figure, browser->delay));
	else
		line_add(line, STYLE_PLAIN, browser->ended ? "  recording" : "  replaying");
	if (browser->session->recorder)
		line_add(line, STYLE_ALARM, "  REC");
	if (whole->last)
		line_print(line, STYLE_STRONG, "  %s", text_clock(figure, whole->last->wall));
}

static void draw_title(struct browser *browser, struct line *line)
{
	const struct machine *machine = &browser->store->machine;
	char cpus[FIGURE_MAX], release[TEXT_MAX];
	struct line moment;
	int room;

	line_start(&moment, line->limit);
	describe_moment(browser, &moment);
	snprintf(release, sizeof(release), "  Linux %s", machine->release);
	snprintf(cpus, sizeof(cpus), "  %u CPU%s", machine->online_cpus,
		 machine->online_cpus == 1 ? "" : "s");
	room = line->limit - moment.width - 1;
	line_fit(line, STYLE_TITLE, " locktop  ", room, CUT_END);
	line_fit(line, STYLE_STRONG, machine->host, room - line->width - 1, CUT_END);
	if (line->width + text_width(release) + text_width(cpus) < room)
		line_add(line, STYLE_PLAIN, release);
	if (line->width + text_width(cpus) < room)
		line_add(line, STYLE_PLAIN, cpus);
	line_pad(line, STYLE_PLAIN, room);
	line_join(line, &moment);
}

static void draw_scale(const struct selection *whole, struct line *line)
{
	bool roomy = line->limit >= LONG_TOTALS_WIDTH;
	const struct tally *total = &whole->totals[CLASS_KERNEL].tally;
	double duration = (double)(whole->duration ?: 1), spinning = (double)total->spin / duration;
	double share = spinning / (whole->store->machine.online_cpus ?: 1);
	uint64_t lost = whole->lost.waits;
	const char *gap = roomy ? "   " : "  ";
	char figure[FIGURE_MAX], percent[FIGURE_MAX];

	line_add(line, STYLE_LABEL, " Waits ");
	line_print(line, STYLE_STRONG, "%s%s/s", selection_is_estimate(whole) ? "~" : "",
		   text_amount(figure, (double)total->count * SECOND / duration));
	line_print(line, STYLE_LABEL, "%s%s ", gap, roomy ? "Spinning" : "Spin");
	line_print(line, share >= 0.1 ? STYLE_ALARM : STYLE_STRONG, "%s CPUs (%s)",
		   text_amount(figure, spinning), text_percent(percent, share));
	line_print(line, STYLE_LABEL, "%sAsleep ", gap);
	line_print(line, STYLE_STRONG, roomy ? "%s tasks" : "%s",
		   text_amount(figure, (double)(total->time - total->spin) / duration));
	line_print(line, STYLE_LABEL, "%s%s ", gap, roomy ? "Waiting now" : "Now");
	line_add(line, STYLE_STRONG, text_count(figure, whole->totals[CLASS_KERNEL].waiting));
	if (whole->totals[CLASS_KERNEL].waiting)
		line_print(line,
			   whole->totals[CLASS_KERNEL].oldest >= SECOND ? STYLE_ALARM : STYLE_PLAIN,
			   roomy ? " (oldest %s%s)" : " (%s%s)",
			   whole->totals[CLASS_KERNEL].flags & FIGURE_OLDEST_AT_LEAST ? ">" : "",
			   text_time(figure, whole->totals[CLASS_KERNEL].oldest));
	line_print(line, STYLE_LABEL, "%sLost ", gap);
	line_add(line, lost ? STYLE_WARNING : STYLE_STRONG, text_count(figure, lost));
}

static void draw_insight(struct browser *browser, struct canvas *canvas, int y)
{
	const struct insight *first = browser->insights.items;
	struct line *line = canvas_line(canvas, y);
	char text[TEXT_MAX], more[FIGURE_MAX] = "";

	if (!browser->insights.count)
		return;
	if (browser->insights.count > 1)
		snprintf(more, sizeof(more), "  i: %zu more", browser->insights.count - 1);
	line_add(line, STYLE_PLAIN, " ");
	line_fit(line, insights_page_style(first->level), sentence_of(text, first, browser->store),
		 line_room(line) - text_width(more) - 1, CUT_END);
	line_add(line, STYLE_FAINT, more);
	canvas_mark(canvas, y, 0, TARGET_KEY, 'i');
}

/* The last steps are the most telling, so it is the first that give way. */
static void draw_breadcrumb(struct browser *browser, struct line *line)
{
	char trail[TEXT_MAX] = "";
	size_t first = browser->depth > 24 ? browser->depth - 24 : 0;

	for (const struct level *level = &browser->levels[first]; level <= browser_level(browser);
	     level++) {
		size_t used = strlen(trail);

		if (level->pane == PANE_DETAILS)
			snprintf(trail + used, sizeof(trail) - used, "%s %s › ",
				 title_noun(browser->steps[level->first_step].grouping),
				 level->title);
	}
	line_add(line, STYLE_PLAIN, " ");
	line_fit(line, STYLE_STRONG, trail, line_room(line), CUT_START);
}

static void draw_tabs(struct browser *browser, struct canvas *canvas, int y)
{
	const struct level *level = browser_level(browser);
	struct line *line = canvas_line(canvas, y);
	/* A narrow terminal spells out either all tabs or the breadcrumb. */
	bool brief = line->limit < (level->steps ? 110 : 62);

	for (enum view_id view = 0; view < VIEWS; view++) {
		bool shown = view == level->view && level->pane == PANE_TABLE;
		int from = line->width;

		if (shown) {
			line_print(line, STYLE_CHOSEN, "[%d %s]", view + 1, views[view].title);
		} else {
			line_print(line, STYLE_TITLE, " %d", view + 1);
			line_print(line, STYLE_PLAIN, " %s%s", brief ? "" : views[view].title,
				   brief ? "" : " ");
		}
		canvas_mark(canvas, y, from, TARGET_TAB, view);
	}
	if (browser->only_waiting)
		line_add(line, STYLE_WARNING, " waiting now");
	draw_breadcrumb(browser, line);
}

int header_draw(struct browser *browser, struct canvas *canvas)
{
	const struct selection *whole = &browser->whole.selection;
	int rows = browser->rows, y = 0, err = 0;
	struct line *graph[3];

	if (rows >= TITLE_ROWS_MIN)
		draw_title(browser, canvas_line(canvas, y++));
	if (rows >= SCALE_ROWS_MIN && whole->last)
		draw_scale(whole, canvas_line(canvas, y));
	y += rows >= SCALE_ROWS_MIN;
	for (int at = 0; at < graph_height(rows); at++)
		graph[at] = canvas_line(canvas, y++);
	if (graph_height(rows) && whole->last)
		err = graph_draw(browser, 0, graph, graph_height(rows));
	if (rows >= INSIGHT_ROWS_MIN)
		draw_insight(browser, canvas, y++);
	if (rows >= TABS_ROWS_MIN)
		draw_tabs(browser, canvas, y);
	return err;
}
