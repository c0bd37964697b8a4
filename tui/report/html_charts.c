// SPDX-License-Identifier: MIT
/* The HTML page's charts. They are nested boxes, so they show without scripts too. */
#include "tui/report/html.h"

#include <inttypes.h>

#include "model/base/hash.h"
#include "model/query/timeline.h"
#include "tui/report/flame.h"

#define POINTS_MAX 240
#define BANDS_MAX 12

/* A frame narrower than 1/FLAME_RESOLUTION of the graph is left out, as too small to see. */
#define FLAME_RESOLUTION 5000

/* Browsers stop nesting elements at 512, and a frame takes two. */
#define FLAME_DEPTH_MAX 200

void html_timeline(FILE *out, const struct selection *selection)
{
	size_t intervals = (size_t)(selection->last - selection->first) + 1;
	struct timeline timeline =
		timeline_covering(selection->first->start, selection->last->end, 0,
				  intervals < POINTS_MAX ? intervals : POINTS_MAX);
	double points[POINTS_MAX],
		peak = timeline_fill(&timeline, selection->store, selection, 0, points);
	uint64_t start = selection->last->wall - selection->duration;
	char figures[3][FIGURE_MAX];

	fputs("<div class=timeline>", out);
	for (size_t at = 0; at < timeline.count; at++)
		fprintf(out, "<i style=\"height:%.1f%%\" title=\"%s at %s\"></i>",
			points[at] > 0 ? points[at] / peak * 100 : 0,
			text_amount(figures[0], points[at] > 0 ? points[at] : 0),
			text_timestamp(figures[1], start + (at + 1) * timeline.step));
	fprintf(out,
		"</div>\n<p class=\"axis faint\"><span>%s</span><span>peak %s</span><span>%s</span></p>\n",
		text_timestamp(figures[0], start), text_amount(figures[1], peak),
		text_timestamp(figures[2], selection->last->wall));
}

void html_histogram(FILE *out, const struct histogram *lengths)
{
	struct band bands[BANDS_MAX];
	size_t count = histogram_bands(lengths, bands, BANDS_MAX);
	char figures[3][FIGURE_MAX];
	uint64_t most = 1;

	for (size_t at = 0; at < count; at++)
		most = bands[at].count > most ? bands[at].count : most;
	fputs("<div class=histogram>", out);
	for (const struct band *band = bands; band < bands + count; band++)
		fprintf(out, "<span>%s to %s</span><span>%s</span><i style=\"width:%.1f%%\"></i>",
			text_time(figures[0], band->from), text_time(figures[1], band->to),
			text_count(figures[2], band->count),
			(double)band->count / (double)most * 100);
	fputs("</div>\n", out);
}

struct flame_graph {
	FILE *out;
	enum wait_class class;
	bool spinning;
	uint64_t total;
};

/* A box of the flame graph: the adjacent paths that share their first @offset bytes. */
struct flame_node {
	const struct flame_path *first, *end;
	size_t offset;
	uint64_t time;
	bool estimated;
};

static void add_next_path(const struct flame_graph *graph, struct flame_node *node)
{
	const struct flame_path *path = node->end++;

	node->time += graph->spinning ? path->spin : path->time - path->spin;
	/* Of the waits for kernel locks, only spins go without a stack. */
	node->estimated |= path->estimated && (graph->spinning || graph->class != CLASS_KERNEL);
}

/* Returns the child of @parent that starts at the path @first. */
static struct flame_node next_child(const struct flame_graph *graph,
				    const struct flame_node *parent, const struct flame_path *first)
{
	const char *frame = first->frames + parent->offset;
	size_t length = strcspn(frame, ";");
	struct flame_node child = { first, first,
				    .offset = parent->offset + length + !!frame[length] };

	/* Compare the separator or the terminator too, so that only whole frames match. */
	while (child.end < parent->end &&
	       !strncmp(child.end->frames + parent->offset, frame, length + 1))
		add_next_path(graph, &child);
	return child;
}

static void print_frame(const struct flame_graph *graph, const struct flame_node *node,
			const char *name, int depth)
{
	char figure[FIGURE_MAX];
	uint64_t shown = 0;

	fprintf(graph->out, "<div style=\"flex-grow:%" PRIu64 "\"><b style=\"--tint:%u\" title=\"",
		node->time, (unsigned int)(hash_text(name, strlen(name)) % 36));
	html_text(graph->out, "", name, node->estimated && depth ? ": ~" : ": ");
	html_text(graph->out, "", text_time(figure, node->time), ", ");
	html_text(graph->out, "", text_percent(figure, (double)node->time / (double)graph->total),
		  "\">");
	html_text(graph->out, "", name, "</b><div>");

	for (const struct flame_path *path = node->first;
	     depth < FLAME_DEPTH_MAX && path < node->end && path->frames[node->offset];) {
		struct flame_node child = next_child(graph, node, path);
		char *frame = child.time > graph->total / FLAME_RESOLUTION ?
				      strndup(path->frames + node->offset,
					      strcspn(path->frames + node->offset, ";")) :
				      NULL;

		if (frame) {
			print_frame(graph, &child, frame, depth + 1);
			shown += child.time;
		}
		free(frame);
		path = child.end;
	}
	if (shown && shown < node->time)
		fprintf(graph->out, "<div style=\"flex-grow:%" PRIu64 "\"></div>",
			node->time - shown);
	fputs("</div></div>", graph->out);
}

static void print_flame(FILE *out, const flame_paths *paths, enum wait_class class, bool spinning)
{
	struct flame_graph graph = { out, class, spinning, 0 };
	struct flame_node all = { .first = paths->items, .end = paths->items };

	for (size_t i = 0; i < paths->count; i++)
		add_next_path(&graph, &all);
	graph.total = all.time;
	if (class == CLASS_KERNEL)
		fprintf(out, "<h4>%s</h4>\n", spinning ? "Spinning" : "Asleep");
	if (!all.time) {
		fputs(HTML_NONE, out);
		return;
	}
	fputs("<div class=flame id=", out);
	html_id(out, class, spinning ? "spinning" : "asleep");
	fputc('>', out);
	print_frame(&graph, &all, "all", 0);
	fputs("</div>\n", out);
}

int html_flames(const struct report *report, enum wait_class class)
{
	flame_paths paths = { 0 };
	int err = flame_build(&paths, report_part(report, class), VIEW_CALLER);

	fputs("<h3 id=", report->out);
	html_id(report->out, class, "flames");
	fputs(">Flame graphs</h3>\n<p class=faint>Width is waiting time. Click a frame to zoom in, and one above it to zoom out.</p>\n",
	      report->out);
	if (class == CLASS_KERNEL)
		print_flame(report->out, &paths, class, true);
	print_flame(report->out, &paths, class, false);
	flame_free(&paths);
	return err;
}
