// SPDX-License-Identifier: MIT
#include "tui/screen/lock_cell.h"

#include <stdio.h>
#include <sys/param.h>

#include "model/store/labels.h"
#include "tui/format/columns.h"
#include "tui/format/title.h"

#define GAP 2
/* A member's name of this length tells a lock without its struct; "lock" and "mutex" do not. */
#define MEMBER_LENGTH_MIN 6

/* The width of the part of an object that matters most: a file's own name, or else all of it. */
static int essential_width(const char *object)
{
	const char *slash = strrchr(object, '/');

	return slash && slash > object ? text_width("…") + text_width(slash) : text_width(object);
}

/* Shortens "inode.i_rwsem" to "i_rwsem", and "lock taken in f" to "in f". */
static void shorten_label(struct value *label, const struct row *row)
{
	const char *site = str_after_prefix(label->text, LABEL_TAKEN_IN);
	const char *dot = strchr(label->text, '.'), *rest = NULL;

	if (site)
		rest = site - strlen("in ");
	else if (wait_key_class(row->key) == CLASS_KERNEL && row->name &&
		 label_is_name(row->name) && dot && strlen(dot + 1) >= MEMBER_LENGTH_MIN)
		rest = dot + 1;
	if (rest)
		memmove(label->text, rest, strlen(rest) + 1);
}

/* A path loses its first folders, and a process such as "postgres[811]" its middle. */
static void add_object(struct line *line, enum style style, const char *object, int width)
{
	const char *slash = strchr(object, '/');

	width = MIN(width, line_room(line));
	while (slash && text_width("…") + text_width(slash) > width)
		slash = strchr(slash + 1, '/');
	if (text_width(object) > width && slash && slash[1])
		line_print(line, style, "…%s", slash);
	else
		line_fit(line, style, object, width, strchr(object, '/') ? CUT_START : CUT_MIDDLE);
}

static void draw_named(struct line *line, const struct table *table, const struct row *row)
{
	const char *other = row_is_partial(row) ? " " OTHER_LABEL : "";
	int room = line_room(line) - text_width(other), reserved;
	struct value label, object;

	column_value(COLUMN_LABEL, table, row, &label);
	column_value(COLUMN_OBJECT, table, row, &object);
	reserved = object.known ? GAP + essential_width(object.text) : 0;
	if (text_width(label.text) + (object.known ? GAP + text_width(object.text) : 0) > room ||
	    (row->name && label_site(row->name, row->key)))
		shorten_label(&label, row);
	/* In a tree the parent row shows the lock's name, so the object is enough. */
	if (!row->depth || !object.known)
		line_fit(line, row->name && label_is_name(row->name) ? STYLE_STRONG : STYLE_PLAIN,
			 label.known ? label.text : "-", MAX(room - reserved, room / 2),
			 CUT_MIDDLE);
	if (object.known && line_room(line) > GAP + 2 + text_width(other)) {
		line_pad(line, STYLE_PLAIN, line->width + (row->depth ? 0 : GAP));
		add_object(line, STYLE_PLAIN, object.text, line_room(line) - text_width(other));
	}
	line_add(line, STYLE_FAINT, other);
}

/* A file lock or a blocked wait is known by its object. */
static void draw_object(struct line *line, const struct table *table, const struct row *row)
{
	const char *range = row->name && !row->children ? row->name->text : NULL;
	char after[TEXT_MAX];
	struct value object;

	column_value(row->children ? COLUMN_NAME : COLUMN_OBJECT, table, row, &object);
	if (!object.known)
		column_value(COLUMN_ADDRESS, table, row, &object);
	snprintf(after, sizeof(after), "%s%s%.100s%s",
		 row->figures.flags & WAIT_POLLED ? " (polled)" : "", range ? "  " : "",
		 range ?: "", row_is_partial(row) ? " " OTHER_LABEL : "");
	if (object.known)
		add_object(line, STYLE_STRONG, object.text,
			   MAX(line_room(line) - text_width(after), essential_width(object.text)));
	else
		line_add(line, STYLE_FAINT, "(no object)");
	if (line_room(line) > GAP + 2 || text_width(after) <= line_room(line))
		line_fit(line, STYLE_PLAIN, after, line_room(line), CUT_END);
}

void lock_cell_draw(struct line *line, const struct table *table, const struct row *row,
		    bool with_type)
{
	bool by_object = title_leads_with_type(row), is_guess = row->key->type == TYPE_FUTEX;

	if (with_type && (by_object || is_guess) && !row->children && !row->depth)
		line_print(line, STYLE_LABEL, "%s%s  ", is_guess ? "?" : "",
			   wait_types[row->key->type].family);
	if (by_object)
		draw_object(line, table, row);
	else
		draw_named(line, table, row);
}
