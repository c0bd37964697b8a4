// SPDX-License-Identifier: MIT
#include "tui/screen/canvas.h"

#include <errno.h>

int canvas_start(struct canvas *canvas, int columns, int rows)
{
	canvas->columns = columns < LINE_COLUMNS_MAX ? columns : LINE_COLUMNS_MAX;
	canvas->rows = rows < CANVAS_ROWS_MAX ? rows : CANVAS_ROWS_MAX;
	canvas->lines.count = canvas->spots.count = 0;
	if (array_reserve(&canvas->lines, (size_t)canvas->rows))
		return -ENOMEM;
	while (canvas->lines.count < (size_t)canvas->rows)
		line_start(&canvas->lines.items[canvas->lines.count++], columns);
	return 0;
}

void canvas_free(struct canvas *canvas)
{
	array_free(&canvas->lines);
	array_free(&canvas->spots);
}

struct line *canvas_line(struct canvas *canvas, int y)
{
	if (y >= 0 && y < canvas->rows)
		return &canvas->lines.items[y];
	line_start(&canvas->outside, 0);
	return &canvas->outside;
}

/* Without memory, a click is all that is lost. */
void canvas_mark(struct canvas *canvas, int y, int from, enum target target, size_t which)
{
	array_push(&canvas->spots,
		   (struct spot){ y, from, canvas_line(canvas, y)->width, target, which });
}

const struct spot *canvas_spot(const struct canvas *canvas, int x, int y)
{
	array_for_each(spot, &canvas->spots)
		if (spot->y == y && x >= spot->from && x < spot->to)
			return spot;
	return NULL;
}
