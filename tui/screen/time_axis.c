// SPDX-License-Identifier: MIT
#include "tui/screen/time_axis.h"

#include <time.h>

#include "tui/format/text.h"

#define MINUTE_S INT64_C(60)
#define HOUR_S (60 * MINUTE_S)
#define DAY_S (24 * HOUR_S)

/* A tick with its label and a gap takes at most this many columns. */
#define TICK_WIDTH 11
#define SHORT_TICK_WIDTH 9

/* The shortest round time between ticks that leaves room for the labels, in seconds. */
static int64_t choose_spacing(uint64_t step)
{
	/* clang-format off */
	static const int64_t spacings[] = {
		1, 2, 5, 10, 15, 30,
		MINUTE_S, 2 * MINUTE_S, 5 * MINUTE_S, 10 * MINUTE_S, 15 * MINUTE_S, 30 * MINUTE_S,
		HOUR_S, 2 * HOUR_S, 3 * HOUR_S, 6 * HOUR_S, 12 * HOUR_S,
	};
	/* clang-format on */
	double seconds = (double)step / SECOND;

	for (const int64_t *spacing = spacings; spacing < spacings + ARRAY_SIZE(spacings);
	     spacing++)
		if ((double)*spacing >=
		    seconds * (*spacing < MINUTE_S ? TICK_WIDTH : SHORT_TICK_WIDTH))
			return *spacing;
	return ((int64_t)(seconds * SHORT_TICK_WIDTH) / DAY_S + 1) * DAY_S;
}

/* The local time at which the point at @index ends, in seconds as if it were UTC. */
static int64_t local_end(const struct timeline *timeline, const struct store *store, int64_t index)
{
	uint64_t back = (uint64_t)((int64_t)timeline->count - 1 - index) * timeline->step;
	/* A graph can reach back beyond the start of the monotonic clock. */
	uint64_t wall = back < timeline->end ? timeline_wall(store, timeline->end - back) :
					       timeline_wall(store, 0) - (back - timeline->end);
	time_t seconds = (time_t)(wall / SECOND);
	struct tm local;

	return seconds + (localtime_r(&seconds, &local) ? local.tm_gmtoff : 0);
}

static const char *label_of(char out[FIGURE_MAX], time_t tick, int64_t spacing)
{
	struct tm parts = { 0 };

	gmtime_r(&tick, &parts);
	if (spacing < MINUTE_S)
		strftime(out, FIGURE_MAX, "%T", &parts);
	else if (tick % DAY_S)
		strftime(out, FIGURE_MAX, "%R", &parts);
	else
		strftime(out, FIGURE_MAX, "%b %d", &parts);
	return out;
}

void time_axis_draw(struct line *line, const struct timeline *timeline, const struct store *store,
		    int64_t marker)
{
	int64_t spacing = choose_spacing(timeline->step), count = (int64_t)timeline->count;
	int64_t before = local_end(timeline, store, -1) / spacing;
	int start = line->width;

	for (int64_t at = 0; at < count; at++) {
		int64_t tick = local_end(timeline, store, at) / spacing;
		char label[FIGURE_MAX];
		int64_t end = at + text_width(label_of(label, tick * spacing, spacing));
		bool has_label = tick != before && line->width <= start + at && end < count &&
				 (marker <= at || marker > end);

		before = tick;
		if (!has_label && at != marker)
			continue;
		line_pad(line, STYLE_PLAIN, start + (int)at);
		line_add(line, at == marker ? STYLE_ALARM : STYLE_FAINT, at == marker ? "▲" : "└");
		line_add(line, STYLE_FAINT, has_label ? label : "");
	}
	line_pad(line, STYLE_PLAIN, start + (int)count);
}
