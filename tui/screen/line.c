// SPDX-License-Identifier: MIT
#include "tui/screen/line.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "tui/format/text.h"

void line_start(struct line *line, int limit)
{
	line->limit = limit < 0 ? 0 : limit < LINE_COLUMNS_MAX ? limit : LINE_COLUMNS_MAX;
	line->width = 0;
	line->bytes = 0;
	line->text[0] = '\0';
}

void line_add(struct line *line, enum style style, const char *text)
{
	char *end = line->text + line->bytes;
	int width = text_clean(end, sizeof(line->text) - line->bytes, text);
	size_t bytes;

	if (width > line_room(line)) {
		end[text_fit(end, line_room(line))] = '\0';
		width = text_width(end);
	}
	bytes = strlen(end);
	memset(line->styles + line->bytes, (int)style, bytes);
	line->bytes += bytes;
	line->width += width;
}

void line_print(struct line *line, enum style style, const char *format, ...)
{
	char text[TEXT_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	line_add(line, style, text);
}

/* The longest suffix of @clean, which is @full_width columns wide, that fits in @width. */
static const char *tail_of(const char *clean, int full_width, int width)
{
	const char *tail = clean + text_fit(clean, full_width - width);

	/* The cut fell inside a wide character. */
	return text_width(tail) > width ? clean + text_fit(clean, full_width - width + 1) : tail;
}

void line_fit(struct line *line, enum style style, const char *text, int width, enum cut cut)
{
	char clean[TEXT_MAX];
	int full_width = text_clean(clean, sizeof(clean), text), kept, head;

	if (width > line_room(line))
		width = line_room(line);
	kept = width - text_width("…");
	if (full_width <= width || kept <= 0) {
		line_print(line, style, "%.*s", (int)text_fit(clean, width), clean);
		return;
	}
	head = cut == CUT_END ? kept : cut == CUT_MIDDLE ? kept / 2 : 0;
	line_print(line, style, "%.*s…%s", (int)text_fit(clean, head), clean,
		   tail_of(clean, full_width, kept - head));
}

void line_pad(struct line *line, enum style style, int column)
{
	if (column > line->width)
		line_print(line, style, "%*s", column - line->width, "");
}

void line_right(struct line *line, enum style style, const char *text, int column)
{
	line_pad(line, style, column - text_width(text));
	line_add(line, style, text);
}

void line_bar(struct line *line, enum style style, double share, int width)
{
	static const char *const parts[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
	int end = line->width + width, eighths = (int)((share < 1 ? share : 1) * width * 8 + 0.5);

	for (int full = 0; full < eighths / 8; full++)
		line_add(line, style, "█");
	line_add(line, style, parts[eighths % 8]);
	line_pad(line, style, end);
}

void line_graph_point(struct line *line, enum style style, double level)
{
	static const char *const levels[] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };

	line_add(line, style, level < 0 ? " " : levels[level < 1 ? (int)(level * 8) : 7]);
}

void line_join(struct line *line, const struct line *other)
{
	for (size_t from = 0, to = 0; from < other->bytes; from = to) {
		while (to < other->bytes && other->styles[to] == other->styles[from])
			to++;
		line_print(line, other->styles[from], "%.*s", (int)(to - from), other->text + from);
	}
}

void line_highlight(struct line *line, enum style style)
{
	line_pad(line, style, line->limit);
	memset(line->styles, (int)style, line->bytes);
}
