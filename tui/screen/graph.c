// SPDX-License-Identifier: MIT
#include "tui/screen/graph.h"

#include "model/query/timeline.h"
#include "tui/format/text.h"
#include "tui/screen/view_cache.h"

#define LABEL_WIDTH 7
#define LEGEND_WIDTH 22
/* The least full scale, in waiting tasks, so that a quiet machine's graph stays flat. */
#define SCALE_MIN 0.01

struct graph {
	struct timeline timeline;
	double points[LINE_COLUMNS_MAX], peak;
	int64_t before_window, last, marker; /* indexes of points; marker may be -1 */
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

static void draw_line(const struct graph *graph, struct line *line, int from_bottom, int height)
{
	double scale = graph->peak > SCALE_MIN ? graph->peak : SCALE_MIN;

	line_add(line, STYLE_LABEL, from_bottom ? "" : " Wait");
	line_pad(line, STYLE_PLAIN, LABEL_WIDTH);
	for (int64_t at = 0; at < (int64_t)graph->timeline.count; at++) {
		double level = graph->points[at] / scale * height - from_bottom;
		bool inside = at > graph->before_window && at <= graph->last;

		if (at == graph->marker)
			line_add(line, STYLE_ALARM, "┃");
		else
			line_graph_point(line, inside ? STYLE_CALM : STYLE_FAINT,
					 from_bottom && level <= 0 ? -1 : level);
	}
}

int graph_draw(struct browser *browser, size_t steps, struct line *const *lines, int height)
{
	const struct selection *all = &browser->all_waits.selection, *history;
	int count = lines[0]->limit - LABEL_WIDTH - LEGEND_WIDTH;
	char figures[2][FIGURE_MAX];
	struct graph graph;
	int err = count > 0 ? view_cache_history(browser, steps, &history) : 0;

	if (err || count <= 0)
		return err;
	graph.timeline = timeline_of(browser, (size_t)count);
	graph.peak = timeline_fill(&graph.timeline, browser->store, history,
				   browser_level(browser)->classes, graph.points);
	graph.before_window = timeline_index(&graph.timeline, all->first->start);
	graph.last = timeline_index(&graph.timeline, all->last->end);
	graph.marker = all->last->end >= graph.timeline.end ? -1 :
		       graph.last + 1 < count		    ? graph.last + 1 :
							      count - 1;
	for (int at = 0; at < height; at++)
		draw_line(&graph, lines[at], height - 1 - at, height);
	line_print(lines[0], STYLE_FAINT, " peak %s in %s", text_amount(figures[0], graph.peak),
		   text_seconds(figures[1], graph.timeline.step * graph.timeline.count));
	return 0;
}
