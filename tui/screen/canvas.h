/* SPDX-License-Identifier: MIT */
/*
 * What the terminal is to show, and what a click on each part of it means. A zeroed canvas is
 * empty, and may be started again.
 */
#ifndef LOCKTOP_TUI_SCREEN_CANVAS_H
#define LOCKTOP_TUI_SCREEN_CANVAS_H

#include "model/base/array.h"
#include "tui/screen/line.h"

#define CANVAS_ROWS_MAX 500

enum target {
	TARGET_TAB,	/* of a view */
	TARGET_HEADING, /* of a column */
	TARGET_ROW,	/* at a position in the table or the page */
	TARGET_KEY,	/* stands for a key */
};

struct spot {
	int y, from, to;
	enum target target;
	size_t which;
};

struct canvas {
	int columns, rows;
	ARRAY(struct line) lines;
	ARRAY(struct spot) spots;
	struct line outside;
};

int canvas_start(struct canvas *canvas, int columns, int rows);
void canvas_free(struct canvas *canvas);

/* Beyond the canvas's edge, a line that nobody sees. */
struct line *canvas_line(struct canvas *canvas, int y);

/* Makes what has been added to line @y since column @from a target. */
void canvas_mark(struct canvas *canvas, int y, int from, enum target target, size_t which);
const struct spot *canvas_spot(const struct canvas *canvas, int x, int y);

#endif
