// SPDX-License-Identifier: MIT
#include "tui/screen/cells.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "model/cgroup/label.h"
#include "model/data/frame.h"
#include "model/store/labels.h"
#include "tui/format/title.h"

#define LONG_WAIT (100 * MILLISECOND)
/* A tree's branches leave at least this width for the name. */
#define NAME_WIDTH_MIN 12

enum style cells_style(enum column_id id, const struct table *table, const struct row *row)
{
	bool is_length = id == COLUMN_WAIT_MAX || id == COLUMN_AVG_WAIT || id == COLUMN_P99;
	struct value value;

	column_value(id, table, row, &value);
	if (!value.known)
		return STYLE_FAINT;
	if (id == COLUMN_WAITING)
		return row->figures.oldest >= SECOND ? STYLE_ALARM :
		       value.number		     ? STYLE_STRONG :
						       STYLE_FAINT;
	if (is_length && value.number >= LONG_WAIT)
		return value.number >= SECOND ? STYLE_ALARM : STYLE_WARNING;
	if (id == COLUMN_HOLDER_STATE)
		return holder_is_held_up(row->holding->main_state) ? STYLE_WARNING : STYLE_PLAIN;
	if (id == COLUMN_TYPE)
		return row->figures.flags & WAIT_SLEPT ? STYLE_LABEL : STYLE_CALM;
	return id == COLUMN_ADDRESS    ? STYLE_FAINT :
	       id == COLUMN_WAIT_TOTAL ? STYLE_STRONG :
					 STYLE_PLAIN;
}

static void draw_branches(struct line *line, const struct table *table, const struct row *row)
{
	for (int depth = 1; depth <= row->depth && line_room(line) > NAME_WIDTH_MIN; depth++) {
		const struct row *above = row;

		while (above->depth > depth)
			above = &table->rows.items[above->parent];
		if (above == row)
			line_add(line, STYLE_FAINT, row->last_child ? "└─" : "├─");
		else
			line_add(line, STYLE_FAINT, above->last_child ? "  " : "│ ");
	}
	line_add(line, STYLE_LABEL,
		 !row->children ? (row->depth ? " " : "  ") :
		 row->expanded	? "▾ " :
				  "▸ ");
}

/* A cgroup's label or path, without the part that its parent row already shows. */
static const char *cgroup_name(char out[TEXT_MAX], const char *path, size_t parent_end)
{
	char parent[TEXT_MAX], above[TEXT_MAX];
	size_t shared;

	if (parent_end && !path[parent_end])
		return "(own waits)";
	if (!cgroup_label(out, TEXT_MAX, path))
		return path + parent_end + (parent_end > 1);
	snprintf(parent, sizeof(parent), "%.*s", (int)parent_end, path);
	shared = cgroup_label(above, sizeof(above), parent) ? strlen(above) : 0;
	return shared && !strncmp(out, above, shared) && out[shared] == '/' ? out + shared + 1 :
									      out;
}

static void draw_cgroup(struct line *line, const struct table *table, const struct row *row)
{
	const char *gone = title_gone(row);
	char label[TEXT_MAX];
	struct value path;

	column_value(COLUMN_CGROUP, table, row, &path);
	line_fit(line, row->children ? STYLE_STRONG : STYLE_PLAIN,
		 path.known ? cgroup_name(label, path.text, row->path_start) : "-",
		 line_room(line) - text_width(gone), CUT_START);
	line_add(line, STYLE_FAINT, gone);
}

/* A user lock means little without its process, so its label leaves room for that. */
static int fit_user_label(struct value *label, const struct value *object, const struct row *row,
			  int room)
{
	const char *site = row->name ? label_site(row->name, row->key) : NULL;

	if (site)
		snprintf(label->text, sizeof(label->text), "in %s", site);
	return object->known ? MAX(room - text_width(object->text) - 2, room * 2 / 3) : room;
}

static void draw_lock(struct line *line, const struct table *table, const struct row *row)
{
	const char *other = row_is_partial(row) ? " " OTHER_LABEL : "";
	int room = line_room(line) - text_width(other);
	struct value name, object;

	column_value(COLUMN_LABEL, table, row, &name);
	column_value(COLUMN_OBJECT, table, row, &object);
	if (wait_key_class(row->key) == CLASS_USER)
		room = fit_user_label(&name, &object, row, room);
	/* In a tree the parent row shows the lock's name, so the object is enough. */
	if (!row->depth || !object.known)
		line_fit(line, row->name && label_is_name(row->name) ? STYLE_STRONG : STYLE_PLAIN,
			 name.known ? name.text : "-", room, CUT_MIDDLE);
	if (object.known && line_room(line) > 4 + text_width(other)) {
		line_add(line, STYLE_PLAIN, row->depth ? "" : "  ");
		line_fit(line, STYLE_PLAIN, object.text, line_room(line) - text_width(other),
			 CUT_START);
	}
	line_add(line, STYLE_FAINT, other);
}

/* A file lock or a blocked wait is known by its object. Its type has a column of its own. */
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
	line_fit(line, object.known ? STYLE_STRONG : STYLE_FAINT,
		 object.known ? object.text : "(no object)",
		 MAX(line_room(line) - text_width(after), line_room(line) * 2 / 3), CUT_START);
	line_fit(line, STYLE_PLAIN, after, line_room(line), CUT_END);
}

static void draw_text(struct line *line, enum column_id id, const struct table *table,
		      const struct row *row)
{
	char text[TEXT_MAX];

	column_format(id, table, row, text);
	line_fit(line, row->children ? STYLE_STRONG : cells_style(id, table, row), text,
		 line_room(line), CUT_END);
}

/* The offset and file show only if they fit. A program's long names differ most at their end. */
static void draw_caller(struct line *line, const struct table *table, const struct row *row)
{
	bool in_program = wait_key_class(row->key) == CLASS_USER;
	char text[TEXT_MAX], name[TEXT_MAX];
	int width = column_format(COLUMN_CALLER, table, row, text);
	size_t length = in_program ? frame_site_length(text) : frame_split(text).name;

	snprintf(name, sizeof(name), "%.*s", (int)length, text);
	line_fit(line, row->children ? STYLE_STRONG : cells_style(COLUMN_CALLER, table, row), name,
		 line_room(line), in_program ? CUT_START : CUT_END);
	if (width <= line->limit)
		line_add(line, STYLE_FAINT, text + length);
}

void cells_draw(struct line *cell, int width, struct browser *browser, enum column_id id,
		const struct row *row)
{
	const struct table *table = &browser->table;
	enum view_id view = browser_level(browser)->view;
	bool is_name = id == views[view].name_column;

	line_start(cell, width);
	if (is_name && browser->trees[view])
		draw_branches(cell, table, row);
	if (id == COLUMN_CGROUP)
		draw_cgroup(cell, table, row);
	else if (id == COLUMN_NAME && title_leads_with_type(row))
		draw_object(cell, table, row);
	else if (id == COLUMN_NAME)
		draw_lock(cell, table, row);
	else if (id == COLUMN_CALLER)
		draw_caller(cell, table, row);
	else if (id != COLUMN_WAITING || row->figures.waiting)
		draw_text(cell, id, table, row);
	if (is_name && row->children && !row->expanded)
		line_print(cell, STYLE_FAINT, " (%u)", row->children);
	if (is_name && row->kind == ROW_BLOCKED)
		line_print(cell, STYLE_WARNING, "  %s",
			   row->name && row->name->text ? row_kind_label(row->kind) : "");
}
