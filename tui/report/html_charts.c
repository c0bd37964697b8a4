// SPDX-License-Identifier: MIT
#include "tui/report/html_charts.h"

#include <inttypes.h>

#include "model/base/hash.h"
#include "model/query/timeline.h"
#include "tui/report/flame.h"
#include "tui/report/html.h"

#define POINTS_MAX 240
#define BANDS_MAX 12

/* A frame with less than one part in this many could not be seen, even after zooming once. */
#define FLAME_PARTS 5000

/* Browsers stop nesting elements at 512, and a frame takes two. */
#define FLAME_DEPTH_MAX 200

void html_timeline(const struct report *report)
{
	const struct selection *selection = &report->selection;
	size_t intervals = (size_t)(selection->last - selection->first) + 1;
	struct timeline timeline =
		timeline_covering(selection->first->start, selection->last->end, 0,
				  intervals < POINTS_MAX ? intervals : POINTS_MAX);
	double points[POINTS_MAX],
		peak = timeline_fill(&timeline, report->store, selection, points);
	uint64_t start = selection->last->wall - selection->duration;
	char figures[3][FIGURE_MAX];

	fputs("<div class=timeline>", report->out);
	for (size_t at = 0; at < timeline.count; at++)
		fprintf(report->out, "<i style=\"height:%.1f%%\" title=\"%s at %s\"></i>",
			points[at] > 0 ? points[at] / peak * 100 : 0,
			text_amount(figures[0], points[at] > 0 ? points[at] : 0),
			text_timestamp(figures[1], start + (at + 1) * timeline.step));
	fprintf(report->out,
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

struct fire {
	FILE *out;
	bool spinning;
	uint64_t total;
};

/* Neighbouring paths that agree up to @offset. */
struct bundle {
	const struct flame_path *first, *end;
	size_t offset;
	uint64_t time;
	bool estimated;
};

static void extend(const struct fire *fire, struct bundle *bundle)
{
	const struct flame_path *path = bundle->end++;

	bundle->time += fire->spinning ? path->spin : path->time - path->spin;
	bundle->estimated |= fire->spinning && path->estimated;
}

/* The paths of @parent, from @first on, that go on with the same frame. */
static struct bundle next_child(const struct fire *fire, const struct bundle *parent,
				const struct flame_path *first)
{
	const char *frame = first->frames + parent->offset;
	size_t length = strcspn(frame, ";");
	struct bundle child = { first, first, .offset = parent->offset + length + !!frame[length] };

	/* The comparison takes in the separator or the end. */
	while (child.end < parent->end &&
	       !strncmp(child.end->frames + parent->offset, frame, length + 1))
		extend(fire, &child);
	return child;
}

static void print_frame(const struct fire *fire, const struct bundle *bundle, const char *name,
			int depth)
{
	char figures[2][FIGURE_MAX];
	uint64_t shown = 0;

	fprintf(fire->out, "<div style=\"flex-grow:%" PRIu64 "\"><b style=\"--tint:%u\" title=\"",
		bundle->time, (unsigned int)(hash_text(name, strlen(name)) % 36));
	html_text(fire->out, name);
	fprintf(fire->out, ": %s%s, ", bundle->estimated && depth ? "~" : "",
		text_time(figures[0], bundle->time));
	html_text(fire->out, text_percent(figures[1], (double)bundle->time / (double)fire->total));
	fputs("\">", fire->out);
	html_text(fire->out, name);
	fputs("</b><div>", fire->out);

	for (const struct flame_path *path = bundle->first;
	     depth < FLAME_DEPTH_MAX && path < bundle->end && path->frames[bundle->offset];) {
		struct bundle child = next_child(fire, bundle, path);
		char *frame = child.time > fire->total / FLAME_PARTS ?
				      strndup(path->frames + bundle->offset,
					      strcspn(path->frames + bundle->offset, ";")) :
				      NULL;

		if (frame) {
			print_frame(fire, &child, frame, depth + 1);
			shown += child.time;
		}
		free(frame);
		path = child.end;
	}
	if (shown && shown < bundle->time)
		fprintf(fire->out, "<div style=\"flex-grow:%" PRIu64 "\"></div>",
			bundle->time - shown);
	fputs("</div></div>", fire->out);
}

static void print_flame(FILE *out, const flame *paths, bool spinning)
{
	struct fire fire = { out, spinning, 0 };
	struct bundle all = { .first = paths->items, .end = paths->items };

	for (size_t i = 0; i < paths->count; i++)
		extend(&fire, &all);
	fire.total = all.time;
	fprintf(out, "<h3>%s</h3>\n", spinning ? "Spinning" : "Asleep");
	if (!all.time) {
		fputs(HTML_NONE, out);
		return;
	}
	fprintf(out, "<div class=flame id=%s>", spinning ? "spinning" : "asleep");
	print_frame(&fire, &all, "all", 0);
	fputs("</div>\n", out);
}

int html_flames(const struct report *report)
{
	flame paths = { 0 };
	int err = flame_build(&paths, report, VIEW_CALLER);

	fputs("<h2 id=flames>Flame graphs</h2>\n<p class=faint>Width is waiting time. Click a frame to zoom in, and one above it to zoom out.</p>\n",
	      report->out);
	print_flame(report->out, &paths, true);
	print_flame(report->out, &paths, false);
	flame_free(&paths);
	return err;
}
