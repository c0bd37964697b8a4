// SPDX-License-Identifier: MIT
/* The HTML page's flame graphs. They are nested boxes, so they show without scripts too. */
#include "tui/report/html.h"

#include <inttypes.h>

#include "model/base/hash.h"
#include "tui/report/flame.h"

/* A frame narrower than 1/FLAME_RESOLUTION of the graph is left out, as too small to see. */
#define FLAME_RESOLUTION 5000

/* Browsers stop nesting elements at 512, and a frame takes two. */
#define FLAME_DEPTH_MAX 200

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

static struct flame_node root_of(struct flame_graph *graph, const flame_paths *paths)
{
	struct flame_node all = { .first = paths->items, .end = paths->items };

	for (size_t i = 0; i < paths->count; i++)
		add_next_path(graph, &all);
	graph->total = all.time;
	return all;
}

/* A graph is as wide as the page however little it shows, so a slight one starts closed. */
static void print_flame(const struct flame_graph *graph, const struct flame_node *root,
			const struct selection *part)
{
	const char *title = graph->spinning		 ? "Spinning" :
			    graph->class == CLASS_KERNEL ? "Asleep" :
							   "Waiting";
	char time[FIGURE_MAX];

	if (!graph->total)
		return;
	fprintf(graph->out,
		"<details class=graph%s><summary><h4>%s</h4> <span class=faint>%s, summed over tasks</span> <output></output></summary><div class=\"flame%s\" id=",
		html_is_slight(part, graph->total) ? "" : " open", title,
		text_time(time, graph->total), graph->spinning ? " spinning" : "");
	html_id(graph->out, graph->class, graph->spinning ? "spinning" : "asleep");
	fputc('>', graph->out);
	print_frame(graph, root, "all", 0);
	fputs("</div></details>\n", graph->out);
}

int html_flames(const struct report *report, enum wait_class class)
{
	const struct selection *part = report_part(report, class);
	struct flame_graph graphs[] = { { report->out, class, .spinning = false },
					{ report->out, class, .spinning = true } };
	flame_paths paths = { 0 };
	int err = flame_build(&paths, part, VIEW_CALLER);
	struct flame_node roots[] = { root_of(&graphs[0], &paths), root_of(&graphs[1], &paths) };
	size_t heavier = graphs[1].total > graphs[0].total;

	fputs("<section class=flames id=", report->out);
	html_id(report->out, class, "flames");
	fputs("><h3>Flame graphs</h3>\n<p class=about>The call paths that led to the waits, from the outermost function down. Width is waiting time."
	      "<span class=scripted> Click a frame, or use the arrow keys and Enter, to zoom in. Escape zooms out.</span></p>\n",
	      report->out);
	print_flame(&graphs[heavier], &roots[heavier], part);
	print_flame(&graphs[!heavier], &roots[!heavier], part);
	fputs(graphs[heavier].total ? "</section>\n" : HTML_NONE "</section>\n", report->out);
	flame_free(&paths);
	return err;
}
