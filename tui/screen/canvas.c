// SPDX-License-Identifier: MIT
#include "tui/screen/canvas.h"

#include <errno.h>

int canvas_start(struct canvas *canvas, int columns, int rows)
{
	canvas->columns = columns < LINE_COLUMNS_MAX ? columns : LINE_COLUMNS_MAX;
	canvas->rows = rows < CANVAS_ROWS_MAX ? rows : CANVAS_ROWS_MAX;
	canvas->lines.count = canvas->click_areas.count = 0;
	if (array_reserve(&canvas->lines, (size_t)canvas->rows))
		return -ENOMEM;
	while (canvas->lines.count < (size_t)canvas->rows)
		line_start(&canvas->lines.items[canvas->lines.count++], columns);
	return 0;
}

void canvas_free(struct canvas *canvas)
{
	array_free(&canvas->lines);
	array_free(&canvas->click_areas);
}

struct line *canvas_line(struct canvas *canvas, int y)
{
	if (y >= 0 && y < canvas->rows)
		return &canvas->lines.items[y];
	line_start(&canvas->outside, 0);
	return &canvas->outside;
}

/* A failed allocation is ignored: the area just cannot be clicked. */
void canvas_add_click_area(struct canvas *canvas, int y, int from, enum target target, uint64_t arg)
{
	array_push(&canvas->click_areas,
		   (struct click_area){ y, from, canvas_line(canvas, y)->width, target, arg });
}

void canvas_add_click_point(struct canvas *canvas, int y, int x, enum target target, uint64_t arg)
{
	array_push(&canvas->click_areas, (struct click_area){ y, x, x + 1, target, arg });
}

const struct click_area *canvas_click_area_at(const struct canvas *canvas, int x, int y)
{
	array_for_each(area, &canvas->click_areas)
		if (area->y == y && x >= area->from && x < area->to)
			return area;
	return NULL;
}
