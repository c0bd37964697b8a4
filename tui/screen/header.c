// SPDX-License-Identifier: MIT
#include "tui/screen/header.h"

#include <stdio.h>
#include <sys/param.h>

#include "tui/screen/classes.h"
#include "tui/screen/graph.h"
#include "tui/screen/headline.h"
#include "tui/screen/totals.h"

#define CLASSES_ROWS_MIN 11
#define TITLE_ROWS_MIN 10
#define ACTIVITY_ROWS_MIN 8
#define TABS_ROWS_MIN 4
#define BREADCRUMB_LEVELS_MAX 24
#define YEAR_COLUMNS_MIN 100

/* The graph's lines, with its axis. A recording is explored through its graph, so it gets more. */
static int graph_height(const struct browser *browser)
{
	int rows = browser->rows;

	if (rows >= 45)
		return GRAPH_LINES_MAX;
	if (rows >= (browser->session->options->replay ? 24 : 32))
		return 3;
	return rows >= 17 ? 2 : 0;
}

/* The help leaves only the title, so that most of it fits on a screen. */
static bool has_only_title(const struct browser *browser)
{
	return browser->levels[browser->depth].pane == PANE_HELP;
}

int header_height(const struct browser *browser)
{
	int rows = browser->rows;

	if (has_only_title(browser))
		return rows >= TITLE_ROWS_MIN;
	return (rows >= TITLE_ROWS_MIN) + (rows >= CLASSES_ROWS_MIN) + (rows >= ACTIVITY_ROWS_MIN) +
	       graph_height(browser) + headline_height(browser) + (rows >= TABS_ROWS_MIN);
}

/* A replay may be of any day, so it shows the date too. */
static void draw_clock(const struct browser *browser, struct line *line, uint64_t wall)
{
	char text[FIGURE_MAX];

	if (!browser->session->options->replay)
		text_clock(text, wall);
	else
		text_local_time(text, line->limit >= YEAR_COLUMNS_MIN ? "%F %T" : "%b %d %T", wall);
	line_print(line, STYLE_STRONG, "  %s", text);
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
		line_add(line, STYLE_PLAIN, browser->ended ? "  replay" : "  replaying");
	if (browser->session->recorder)
		line_add(line, STYLE_ALARM, "  REC");
	if (all->last)
		draw_clock(browser, line, all->last->wall);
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

/* A breadcrumb that is too long loses its start, since the latest steps matter most. */
static void draw_breadcrumb(struct browser *browser, struct line *line)
{
	char breadcrumb[TEXT_MAX] = "";
	size_t first = browser->depth - MIN(browser->depth, BREADCRUMB_LEVELS_MAX);

	for (const struct level *level = &browser->levels[first]; level <= browser_level(browser);
	     level++) {
		size_t used = strlen(breadcrumb);

		if (level->pane == PANE_DETAILS)
			snprintf(breadcrumb + used, sizeof(breadcrumb) - used, "%s › ",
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
	bool brief = line->limit < (level->steps ? 125 : browser->only_waiting ? 86 : 74);
	struct line class;

	line_start(&class, line->limit);
	line_add(&class, STYLE_LABEL, " class: ");
	line_print(&class, STYLE_STRONG, "%s ", classes_name(level->classes));
	/* The class always shows, so the rest of the line makes room for it. */
	line->limit -= class.width;
	for (enum view_id view = 0; view < VIEWS; view++) {
		const char *title = classes_view_title(level->classes, view);
		bool shown = view == level->view && level->pane == PANE_TABLE;
		int from = line->width;

		if (shown) {
			line_print(line, STYLE_SELECTED, "[%d %s]", view + 1, title);
		} else {
			line_print(line, STYLE_TITLE, " %d", view + 1);
			line_print(line, STYLE_PLAIN, " %s%s", brief ? "" : title,
				   brief ? "" : " ");
		}
		canvas_add_click_area(canvas, y, from, TARGET_TAB, view);
	}
	if (browser->only_waiting)
		line_add(line, STYLE_WARNING, " waiting now");
	draw_breadcrumb(browser, line);
	line_pad(line, STYLE_PLAIN, line->limit);
	line->limit += class.width;
	line_join(line, &class);
	canvas_add_click_area(canvas, y, line->width - class.width, TARGET_KEY, CLASS_KEY);
}

int header_draw(struct browser *browser, struct canvas *canvas)
{
	const struct selection *all = &browser->all_waits.selection;
	int rows = browser->rows, y = 0, err = 0;

	if (rows >= TITLE_ROWS_MIN)
		draw_title(browser, canvas_line(canvas, y++));
	if (has_only_title(browser))
		return 0;
	if (rows >= CLASSES_ROWS_MIN && all->last)
		totals_draw_classes(browser, canvas_line(canvas, y));
	y += rows >= CLASSES_ROWS_MIN;
	if (rows >= ACTIVITY_ROWS_MIN && all->last)
		totals_draw_activity(browser, canvas_line(canvas, y));
	y += rows >= ACTIVITY_ROWS_MIN;
	if (graph_height(browser) && all->last &&
	    !classes_why_unseen(browser, browser_level(browser)->classes))
		err = graph_draw_on_canvas(browser, canvas, y, graph_height(browser));
	y += graph_height(browser);
	headline_draw(browser, canvas, y);
	y += headline_height(browser);
	if (rows >= TABS_ROWS_MIN)
		draw_tabs(browser, canvas, y);
	return err;
}
