// SPDX-License-Identifier: MIT
#include "tui/screen/page.h"

#include <errno.h>

#include "tui/format/text.h"

#define TWO_COLUMNS_WIDTH 150
#define GUTTER 3
#define FIELD_GAP 3

int page_columns(int terminal_width)
{
	return terminal_width >= TWO_COLUMNS_WIDTH ? 2 : 1;
}

void page_start(struct page *page, int terminal_width)
{
	page->entries.count = 0;
	page->width =
		page_columns(terminal_width) > 1 ? (terminal_width - GUTTER) / 2 : terminal_width;
	page->err = 0;
}

struct page_entry *page_add(struct page *page)
{
	struct page_entry *entry = &page->spare;

	if (array_reserve(&page->entries, 1))
		page->err = -ENOMEM;
	else
		entry = &page->entries.items[page->entries.count++];
	*entry = (struct page_entry){ 0 };
	line_start(&entry->line, page->width);
	return entry;
}

void page_heading(struct page *page, const char *text)
{
	struct page_entry *entry;

	if (page->entries.count)
		page_add(page);
	entry = page_add(page);
	line_print(&entry->line, STYLE_TITLE, " %s ", text);
	for (int left = line_room(&entry->line) - 1; left > 0; left--)
		line_add(&entry->line, STYLE_FAINT, "─");
}

void page_wrap(struct page *page, const char *label, int indent, enum style style, const char *text)
{
	char clean[TEXT_MAX];
	const char *rest = clean;

	text_clean(clean, sizeof(clean), text);
	do {
		struct line *line = &page_add(page)->line;
		size_t bytes;

		line_print(line, STYLE_LABEL, " %s", rest == clean ? label : "");
		line_pad(line, STYLE_PLAIN, indent);
		bytes = text_wrap(rest, line_room(line) - 1);
		line_print(line, style, "%.*s", (int)bytes, rest);
		rest += bytes + (rest[bytes] == ' ');
	} while (*rest && page->width > 2 * indent);
}

void page_add_field(struct page *page, const char *label, enum style style, const char *value)
{
	struct line *line = page->entries.count ?
				    &page->entries.items[page->entries.count - 1].line :
				    &page_add(page)->line;

	if (line->width && line_room(line) <= FIELD_GAP + text_width(label) + 1 + text_width(value))
		line = &page_add(page)->line;
	line_print(line, STYLE_LABEL, "%*s%s ", line->width ? FIELD_GAP : 1, "", label);
	line_add(line, style, value);
}

void page_draw(const struct page *page, struct canvas *canvas, int y, int height, size_t top,
	       size_t cursor)
{
	for (int at = 0; at < height * page_columns(canvas->columns); at++) {
		struct line *line = canvas_line(canvas, y + at % height), text;
		size_t position = top + (size_t)at;
		int x = at / height * (page->width + GUTTER);

		if (position >= page->entries.count)
			break;
		text = page->entries.items[position].line;
		if (position == cursor)
			line_highlight(&text, STYLE_SELECTED);
		if (x) {
			line_pad(line, STYLE_PLAIN, x - GUTTER);
			line_add(line, STYLE_FAINT, " │ ");
		}
		line_join(line, &text);
		canvas_add_click_area(canvas, y + at % height, x, TARGET_ROW, position);
	}
}
