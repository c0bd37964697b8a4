// SPDX-License-Identifier: MIT
#include "tui/screen/canvas.h"

#include <errno.h>

int picture_start(struct picture *picture, int columns, int rows)
{
	picture->columns = columns < LINE_COLUMNS_MAX ? columns : LINE_COLUMNS_MAX;
	picture->rows = rows < PICTURE_ROWS_MAX ? rows : PICTURE_ROWS_MAX;
	picture->lines.count = picture->spots.count = 0;
	if (array_reserve(&picture->lines, (size_t)picture->rows))
		return -ENOMEM;
	while (picture->lines.count < (size_t)picture->rows)
		line_start(&picture->lines.items[picture->lines.count++], columns);
	return 0;
}

void picture_free(struct picture *picture)
{
	array_free(&picture->lines);
	array_free(&picture->spots);
}

struct line *picture_line(struct picture *picture, int y)
{
	if (y >= 0 && y < picture->rows)
		return &picture->lines.items[y];
	line_start(&picture->outside, 0);
	return &picture->outside;
}

/* Without memory, a click is all that is lost. */
void picture_mark(struct picture *picture, int y, int from, enum target target, size_t which)
{
	array_push(&picture->spots,
		   (struct spot){ y, from, picture_line(picture, y)->width, target, which });
}

const struct spot *picture_spot(const struct picture *picture, int x, int y)
{
	array_for_each(spot, &picture->spots)
		if (spot->y == y && x >= spot->from && x < spot->to)
			return spot;
	return NULL;
}
