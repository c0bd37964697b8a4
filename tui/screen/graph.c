// SPDX-License-Identifier: MIT
#include "tui/screen/graph.h"

#include <math.h>
#include <sys/param.h>

#include "tui/format/text.h"
#include "tui/screen/time_axis.h"
#include "tui/screen/view_cache.h"

#define LABEL_WIDTH 6
#define LEGEND_WIDTH 12
/* The least full scale, in waiting tasks, so that a quiet machine's graph stays flat. */
#define SCALE_MIN 0.05
/* The scale is linear until the peak is this many times the median. */
#define LINEAR_RANGE 3

struct graph {
	struct timeline timeline;
	struct timeline_point points[LINE_COLUMNS_MAX];
	double peak;
	double middle;		     /* the amount at half of the height */
	int64_t before_window, last; /* indexes of points */
};

/* The graph covers at least the window, and ends with the newest interval that has been shown. */
static struct timeline timeline_of(const struct browser *browser, size_t count)
{
	const struct store *store = browser->store;
	const struct interval *newest =
		&store->intervals.items[store_interval_at(store, browser->paused_at ?: UINT64_MAX)];
	uint64_t step = browser->session->set_delay ? browser->delay : 0;
	uint64_t start = browser->all_waits.selection.first->start;

	/* A recording's last interval is cut short, so take the step from the one before. */
	if (!step && newest > store->intervals.items)
		step = newest[-1].end - newest[-1].start;
	if (browser->ended)
		return timeline_covering(store->intervals.items[0].start, newest->end, 0, count);
	return timeline_covering(start, newest->end, step, count);
}

static void choose_scale(struct graph *graph)
{
	double amounts[LINE_COLUMNS_MAX];
	size_t count = 0;

	graph->peak = 0;
	for (size_t at = 0; at < graph->timeline.count; at++) {
		if (graph->points[at].peak >= 0)
			amounts[count++] = graph->points[at].peak;
		graph->peak = MAX(graph->peak, graph->points[at].peak);
	}
	graph->middle =
		MAX(MIN(graph->peak, LINEAR_RANGE * timeline_median(amounts, count)), SCALE_MIN) /
		2;
}

static bool is_logarithmic(const struct graph *graph)
{
	return graph->peak > 2 * graph->middle;
}

/*
 * The usual amounts keep the lower half of the height however high the peak is, since the upper
 * half then becomes logarithmic.
 */
static double level_of(const struct graph *graph, double amount)
{
	if (amount <= graph->middle || !is_logarithmic(graph))
		return amount / graph->middle / 2;
	return 0.5 + log(amount / graph->middle) / log(graph->peak / graph->middle) / 2;
}

static void draw_line(const struct graph *graph, struct line *line, int from_bottom, int height)
{
	line_add(line, STYLE_LABEL, from_bottom ? "" : " Wait");
	line_pad(line, STYLE_PLAIN, LABEL_WIDTH);
	for (int64_t at = 0; at < (int64_t)graph->timeline.count; at++) {
		const struct timeline_point *point = &graph->points[at];
		double level = level_of(graph, point->peak) * height - from_bottom;
		bool inside = (at > graph->before_window && at <= graph->last) || at == graph->last;
		/* Only a spike matters more than that something is missing. */
		bool is_gap =
			point->peak < 0 || (point->hides_gap && point->peak <= 2 * graph->middle);

		line_graph_point(line, inside ? STYLE_CALM : STYLE_FAINT,
				 is_gap || (from_bottom && level < 0.01) ? -1 : level);
	}
}

static int draw(struct graph *graph, struct browser *browser, size_t steps,
		struct line *const *lines, int height)
{
	const struct selection *all = &browser->all_waits.selection, *history;
	int count = lines[0]->limit - LABEL_WIDTH - LEGEND_WIDTH;
	struct line *axis = lines[height - 1];
	char figure[FIGURE_MAX];
	int err = count > 0 ? view_cache_history(browser, steps, &history) : 0;

	graph->timeline.count = 0;
	if (err || count <= 0)
		return err;
	graph->timeline = timeline_of(browser, (size_t)count);
	timeline_measure(&graph->timeline, browser->store, history, browser_level(browser)->classes,
			 graph->points);
	choose_scale(graph);
	graph->before_window = timeline_index(&graph->timeline, all->first->start);
	graph->last = timeline_index(&graph->timeline, all->last->end);
	/* Where a column holds many intervals, point to the one that shows the window's last. */
	for (int64_t at = MAX(graph->last - 1, 0); at <= graph->last + 1 && at < count; at++)
		if (graph->points[at].peak_end == all->last->end)
			graph->last = at;
	graph->last = MAX(graph->last, 0);
	for (int at = 0; at < height - 1; at++)
		draw_line(graph, lines[at], height - 2 - at, height - 1);
	line_print(lines[0], STYLE_FAINT, " peak %s", text_amount(figure, graph->peak));
	line_pad(axis, STYLE_PLAIN, LABEL_WIDTH);
	time_axis_draw(axis, &graph->timeline, browser->store,
		       browser->store->pin ? graph->last : -1);
	line_add(axis, STYLE_FAINT, is_logarithmic(graph) ? " log scale" : "");
	return 0;
}

int graph_draw(struct browser *browser, size_t steps, struct line *const *lines, int height)
{
	struct graph graph;

	return draw(&graph, browser, steps, lines, height);
}

int graph_draw_on_canvas(struct browser *browser, struct canvas *canvas, int y, int height)
{
	struct line *lines[GRAPH_LINES_MAX] = { canvas_line(canvas, y) };
	struct graph graph;
	int err;

	for (int at = 1; at < height; at++)
		lines[at] = canvas_line(canvas, y + at);
	err = draw(&graph, browser, 0, lines, height);
	for (int x = 0; x < (int)graph.timeline.count; x++)
		for (int at = 0; at < height && graph.points[x].peak_end; at++)
			canvas_add_click_point(canvas, y + at, LABEL_WIDTH + x, TARGET_TIME,
					       graph.points[x].peak_end);
	return err;
}
