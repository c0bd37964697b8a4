/* SPDX-License-Identifier: MIT */
/*
 * Draws the time axis below a graph, on the main thread: ticks at round local times, with labels.
 */
#ifndef LOCKTOP_TUI_SCREEN_TIME_AXIS_H
#define LOCKTOP_TUI_SCREEN_TIME_AXIS_H

#include "model/query/timeline.h"
#include "tui/screen/line.h"

/* Adds one column for each point, with a marker at the index @marker unless that is -1. */
void time_axis_draw(struct line *line, const struct timeline *timeline, const struct store *store,
		    int64_t marker);

#endif
