/* SPDX-License-Identifier: MIT */
/*
 * One line of styled text, which never grows past its width limit. All text that is added goes
 * through text_clean(), so callers may pass untrusted names. The caller owns the line.
 */
#ifndef LOCKTOP_TUI_SCREEN_LINE_H
#define LOCKTOP_TUI_SCREEN_LINE_H

#include <stddef.h>
#include <stdint.h>

#define LINE_COLUMNS_MAX 500
#define LINE_BYTES_MAX (3 * LINE_COLUMNS_MAX)

enum style {
	STYLE_PLAIN,
	STYLE_FAINT,
	STYLE_STRONG,
	STYLE_LABEL,
	STYLE_TITLE,
	STYLE_CALM,
	STYLE_WARNING,
	STYLE_ALARM,
	STYLE_HEADING,
	STYLE_SELECTED,
	STYLES
};

struct line {
	int width, limit; /* in terminal columns */
	size_t bytes;
	char text[LINE_BYTES_MAX + 1];
	uint8_t styles[LINE_BYTES_MAX]; /* the style of each byte */
};

/* Which part of a long text is replaced with an ellipsis. */
enum cut {
	CUT_END,
	CUT_MIDDLE,
	CUT_START,
};

void line_start(struct line *line, int limit);
void line_add(struct line *line, enum style style, const char *text);
void line_print(struct line *line, enum style style, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Adds @text in at most @width columns, or as many as are left. */
void line_fit(struct line *line, enum style style, const char *text, int width, enum cut cut);

/* Adds blanks up to @column. */
void line_pad(struct line *line, enum style style, int column);

/* Adds @text so that it ends at @column, if there is room for that. */
void line_right(struct line *line, enum style style, const char *text, int column);

/* Adds a bar of @width columns that is filled to @share. */
void line_bar(struct line *line, enum style style, double share, int width);

/* Adds one character of a graph, filled to @level between 0 and 1. A negative level is blank. */
void line_graph_point(struct line *line, enum style style, double level);

/* Adds all of @other, with its styles. */
void line_join(struct line *line, const struct line *other);

/* Pads the line to its limit, and gives all of it one style. */
void line_highlight(struct line *line, enum style style);

static inline int line_room(const struct line *line)
{
	return line->limit - line->width;
}

#endif
