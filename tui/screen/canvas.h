/* SPDX-License-Identifier: MIT */
/*
 * What the terminal is to show, and what a click on each part of it means. A zeroed picture is
 * empty, and may be started again.
 */
#ifndef LOCKTOP_TUI_SCREEN_CANVAS_H
#define LOCKTOP_TUI_SCREEN_CANVAS_H

#include "model/base/array.h"
#include "tui/screen/line.h"

#define PICTURE_ROWS_MAX 500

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

struct picture {
	int columns, rows;
	ARRAY(struct line) lines;
	ARRAY(struct spot) spots;
	struct line outside;
};

int picture_start(struct picture *picture, int columns, int rows);
void picture_free(struct picture *picture);

/* Beyond the picture's edge, a line that nobody sees. */
struct line *picture_line(struct picture *picture, int y);

/* Makes what has been added to line @y since column @from a target. */
void picture_mark(struct picture *picture, int y, int from, enum target target, size_t which);
const struct spot *picture_spot(const struct picture *picture, int x, int y);

#endif
