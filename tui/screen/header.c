// SPDX-License-Identifier: MIT
#include "tui/screen/header.h"

#include <stdio.h>
#include <sys/param.h>

#include "tui/format/sentence.h"
#include "tui/format/title.h"
#include "tui/screen/graph.h"
#include "tui/screen/insights_page.h"

static int graph_height(int rows)
{
	return rows >= 45 ? 3 : rows >= 32 ? 2 : rows >= 16;
}

#define TITLE_ROWS_MIN 10
#define TOTALS_ROWS_MIN 8
#define INSIGHT_ROWS_MIN 13
#define TABS_ROWS_MIN 4
#define BREADCRUMB_LEVELS_MAX 24
/* The most that the totals need with their long labels. */
#define LONG_TOTALS_WIDTH 110

int header_height(int rows)
{
	return (rows >= TITLE_ROWS_MIN) + (rows >= TOTALS_ROWS_MIN) + graph_height(rows) +
	       (rows >= INSIGHT_ROWS_MIN) + (rows >= TABS_ROWS_MIN);
}

static void draw_time_status(struct browser *browser, struct line *line)
{
	const struct selection *all = &browser->all_waits.selection;
	const struct window *window = &windows[browser->window];
	uint64_t pin = browser->store->pin, now = clock_now();
	char figure[FIGURE_MAX];

	if (pin && pin < browser->paused_at)
		line_print(line, STYLE_SELECTED, " PAUSED -%s ",
			   text_seconds(figure, browser->paused_at - pin));
	else if (pin)
		line_add(line, STYLE_SELECTED, " PAUSED ");
	else if (!browser->ended && now >= browser_stale_at(browser))
		line_print(line, STYLE_ALARM, "STALE %s",
			   text_seconds(figure, now - browser->last_sample_at));
	line_print(line, STYLE_STRONG, "  %s", window->name);
	if (all->last && (all->duration < window->span - window->span / 8 ||
			  all->duration - all->duration / 8 > window->span))
		line_print(line, STYLE_FAINT, " (%s)", text_seconds(figure, all->duration));
	if (browser->session->set_delay)
		line_print(line, STYLE_PLAIN, "  every %s", text_seconds(figure, browser->delay));
	else
		line_add(line, STYLE_PLAIN, browser->ended ? "  recording" : "  replaying");
	if (browser->session->recorder)
		line_add(line, STYLE_ALARM, "  REC");
	if (all->last)
		line_print(line, STYLE_STRONG, "  %s", text_clock(figure, all->last->wall));
}

static void draw_title(struct browser *browser, struct line *line)
{
	const struct machine *machine = &browser->store->machine;
	char cpus[FIGURE_MAX], release[TEXT_MAX];
	struct line status;
	int room;

	line_start(&status, line->limit);
	draw_time_status(browser, &status);
	snprintf(release, sizeof(release), "  Linux %s", machine->release);
	snprintf(cpus, sizeof(cpus), "  %u CPU%s", machine->online_cpus,
		 machine->online_cpus == 1 ? "" : "s");
	room = line->limit - status.width - 1;
	line_fit(line, STYLE_TITLE, " locktop  ", room, CUT_END);
	line_fit(line, STYLE_STRONG, machine->host, room - line->width - 1, CUT_END);
	if (line->width + text_width(release) + text_width(cpus) < room)
		line_add(line, STYLE_PLAIN, release);
	if (line->width + text_width(cpus) < room)
		line_add(line, STYLE_PLAIN, cpus);
	line_pad(line, STYLE_PLAIN, room);
	line_join(line, &status);
}

static void draw_totals(const struct selection *all, struct line *line)
{
	bool long_labels = line->limit >= LONG_TOTALS_WIDTH;
	const struct figures *total = &all->totals[CLASS_KERNEL];
	double duration = (double)(all->duration ?: 1),
	       spinning = (double)total->tally.spin / duration;
	double share = spinning / (all->store->machine.online_cpus ?: 1);
	uint64_t lost = all->lost.waits;
	const char *gap = long_labels ? "   " : "  ";
	char figure[FIGURE_MAX], percent[FIGURE_MAX];

	line_add(line, STYLE_LABEL, " Waits ");
	line_print(line, STYLE_STRONG, "%s%s/s", selection_is_estimate(all) ? "~" : "",
		   text_amount(figure, (double)total->tally.count * SECOND / duration));
	line_print(line, STYLE_LABEL, "%s%s ", gap, long_labels ? "Spinning" : "Spin");
	line_print(line, share >= 0.1 ? STYLE_ALARM : STYLE_STRONG, "%s CPUs (%s)",
		   text_amount(figure, spinning), text_percent(percent, share));
	line_print(line, STYLE_LABEL, "%sAsleep ", gap);
	line_print(line, STYLE_STRONG, long_labels ? "%s tasks" : "%s",
		   text_amount(figure, (double)tally_sleep(&total->tally) / duration));
	line_print(line, STYLE_LABEL, "%s%s ", gap, long_labels ? "Waiting now" : "Now");
	line_add(line, STYLE_STRONG, text_count(figure, total->waiting));
	if (total->waiting)
		line_print(line, total->oldest >= SECOND ? STYLE_ALARM : STYLE_PLAIN,
			   long_labels ? " (oldest %s%s)" : " (%s%s)",
			   total->flags & FIGURE_OLDEST_AT_LEAST ? ">" : "",
			   text_time(figure, total->oldest));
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
	canvas_add_click_area(canvas, y, 0, TARGET_KEY, 'i');
}

/* A breadcrumb that is too long loses its start, since the latest steps matter most. */
static void draw_breadcrumb(struct browser *browser, struct line *line)
{
	char breadcrumb[TEXT_MAX] = "";
	size_t first = browser->depth - MIN(browser->depth, BREADCRUMB_LEVELS_MAX);

	for (const struct level *level = &browser->levels[first]; level <= browser_level(browser);
	     level++) {
		size_t used = strlen(breadcrumb);

		if (level->pane == PANE_DETAILS)
			snprintf(breadcrumb + used, sizeof(breadcrumb) - used, "%s %s › ",
				 title_noun(browser->steps[level->first_step].grouping),
				 level->title);
	}
	line_add(line, STYLE_PLAIN, " ");
	line_fit(line, STYLE_STRONG, breadcrumb, line_room(line), CUT_START);
}

static void draw_tabs(struct browser *browser, struct canvas *canvas, int y)
{
	const struct level *level = browser_level(browser);
	struct line *line = canvas_line(canvas, y);
	/* A narrow terminal drops the other tabs' titles, sooner if there is a breadcrumb. */
	bool brief = line->limit < (level->steps ? 110 : 62);

	for (enum view_id view = 0; view < VIEWS; view++) {
		bool shown = view == level->view && level->pane == PANE_TABLE;
		int from = line->width;

		if (shown) {
			line_print(line, STYLE_SELECTED, "[%d %s]", view + 1, views[view].title);
		} else {
			line_print(line, STYLE_TITLE, " %d", view + 1);
			line_print(line, STYLE_PLAIN, " %s%s", brief ? "" : views[view].title,
				   brief ? "" : " ");
		}
		canvas_add_click_area(canvas, y, from, TARGET_TAB, view);
	}
	if (browser->only_waiting)
		line_add(line, STYLE_WARNING, " waiting now");
	draw_breadcrumb(browser, line);
}

int header_draw(struct browser *browser, struct canvas *canvas)
{
	const struct selection *all = &browser->all_waits.selection;
	int rows = browser->rows, y = 0, err = 0;
	struct line *graph[3];

	if (rows >= TITLE_ROWS_MIN)
		draw_title(browser, canvas_line(canvas, y++));
	if (rows >= TOTALS_ROWS_MIN && all->last)
		draw_totals(all, canvas_line(canvas, y));
	y += rows >= TOTALS_ROWS_MIN;
	for (int at = 0; at < graph_height(rows); at++)
		graph[at] = canvas_line(canvas, y++);
	if (graph_height(rows) && all->last)
		err = graph_draw(browser, 0, graph, graph_height(rows));
	if (rows >= INSIGHT_ROWS_MIN)
		draw_insight(browser, canvas, y++);
	if (rows >= TABS_ROWS_MIN)
		draw_tabs(browser, canvas, y);
	return err;
}
