/* SPDX-License-Identifier: MIT */
/*
 * One frame of the screen in memory: its lines, and what a click on each area does. The main thread
 * draws it, and terminal_show() displays it. A zeroed canvas is empty.
 */
#ifndef LOCKTOP_TUI_SCREEN_CANVAS_H
#define LOCKTOP_TUI_SCREEN_CANVAS_H

#include "model/base/array.h"
#include "tui/screen/line.h"

#define CANVAS_ROWS_MAX 500

enum target {
	TARGET_TAB,	/* arg is a view */
	TARGET_HEADING, /* arg is a column */
	TARGET_ROW,	/* arg is a position in the table or the page */
	TARGET_TIME,	/* arg is the end of an interval */
	TARGET_KEY,	/* arg is the key that the click stands for */
};

struct click_area {
	int y, from, to;
	enum target target;
	uint64_t arg;
};

struct canvas {
	int columns, rows;
	ARRAY(struct line) lines;
	ARRAY(struct click_area) click_areas;
	struct line outside;
};

int canvas_start(struct canvas *canvas, int columns, int rows);
void canvas_free(struct canvas *canvas);

/* If @y is outside the canvas, this returns a dummy line that is never displayed. */
struct line *canvas_line(struct canvas *canvas, int y);

/* Makes line @y clickable, from column @from to its present end. */
void canvas_add_click_area(struct canvas *canvas, int y, int from, enum target target,
			   uint64_t arg);

/* The same for a single column. */
void canvas_add_click_point(struct canvas *canvas, int y, int x, enum target target, uint64_t arg);
const struct click_area *canvas_click_area_at(const struct canvas *canvas, int x, int y);

#endif
