// SPDX-License-Identifier: MIT
#include "tui/screen/cells.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "model/cgroup/label.h"
#include "model/data/frame.h"
#include "model/insights/phrases.h"
#include "model/insights/trend.h"
#include "tui/format/title.h"
#include "tui/screen/insights_page.h"
#include "tui/screen/lock_cell.h"

#define LONG_WAIT (100 * MILLISECOND)
/* A tree's branches leave at least this width for the name. */
#define NAME_WIDTH_MIN 12
/* A holder's name is cut to make room for its id, but not below this width. */
#define HOLDER_NAME_MIN 10
/* A holder with this share of the waiting can stand for all of it. */
#define MAIN_SHARE 0.6
/* Waiting is negligible below this part of the window or of all waiting. */
#define NEGLIGIBLE_PARTS 1000

bool cells_are_negligible(const struct table *table, const struct row *row)
{
	const struct selection *selection = table->selection;
	/* A long window must not make light of a short incident. */
	uint64_t scale =
		MAX(MIN(selection->duration, STORE_WINDOW_MAX), selection->total.tally.time);

	if (row->change.kind != CHANGE_UNKNOWN &&
	    trend_between(row->change.rate_before, row->change.rate) != DIRECTION_SAME)
		return false;
	return !row->figures.waiting && row->figures.tally.max < LONG_WAIT &&
	       row->figures.tally.time < scale / NEGLIGIBLE_PARTS;
}

enum style cells_style(enum column_id id, const struct table *table, const struct row *row)
{
	bool is_length = id == COLUMN_WAIT_MAX || id == COLUMN_AVG_WAIT || id == COLUMN_P99;
	struct value value;

	column_value(id, table, row, &value);
	if (!value.known)
		return STYLE_FAINT;
	if (id == COLUMN_CHANGE)
		return insights_page_trend_style(
			trend_between(row->change.rate_before, row->change.rate));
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

int cells_format(enum column_id id, const struct table *table, const struct row *row,
		 enum column_id marked, char out[TEXT_MAX])
{
	struct row unmarked = *row;

	unmarked.figures.flags &= ~(uint32_t)WAIT_ESTIMATED;
	unmarked.change.shared = unmarked.change.sampled = false;
	return column_format(id, table, id == marked ? row : &unmarked, out);
}

/* A figure that is too wide for its column, as with a mark, loses decimals. */
static void drop_decimals(char *figure, int excess)
{
	char *point = strchr(figure, '.'), *end, *cut;

	if (!point || excess <= 0)
		return;
	end = point + 1 + strspn(point + 1, "0123456789");
	cut = end - point > excess + 1 ? end - excess : point;
	memmove(cut, end, strlen(end) + 1);
}

/* Removes the share from the end of "in I/O 75%" if that is too wide, and copies it to @percent. */
static void split_share(char *text, int room, char percent[FIGURE_MAX])
{
	char *space = strrchr(text, ' ');

	*percent = '\0';
	if (text_width(text) > room && space && text[strlen(text) - 1] == '%') {
		snprintf(percent, FIGURE_MAX, "%s", space);
		*space = '\0';
	}
}

/* Shortens "backup[990] 75%", but keeps a share that is too low to go unsaid. */
static void draw_holder(struct line *line, enum style style, char *text,
			const struct holding *holding)
{
	char percent[FIGURE_MAX], id[FIGURE_MAX] = "", *bracket;

	split_share(text, line_room(line), percent);
	if (share_of(holding->holder_time, holding->time) >= MAIN_SHARE)
		*percent = '\0';
	bracket = strrchr(text, '[');
	if (bracket && bracket > text) {
		snprintf(id, sizeof(id), "%s", bracket);
		*bracket = '\0';
	}
	/* The name tells more than the id, which the details have. */
	if (MIN(text_width(text), HOLDER_NAME_MIN) + text_width(id) + text_width(percent) >
	    line_room(line))
		*id = '\0';
	line_fit(line, style, text, line_room(line) - text_width(id) - text_width(percent),
		 CUT_END);
	line_print(line, style, "%s%s", id, percent);
}

static void draw_text(struct line *line, enum column_id id, const struct table *table,
		      const struct row *row, enum column_id marked)
{
	enum style style = cells_style(id, table, row);
	char text[TEXT_MAX], percent[FIGURE_MAX];
	int width = cells_format(id, table, row, marked, text);

	if (column_is_figure(id))
		drop_decimals(text, width - line_room(line));
	if (row->children && style == STYLE_PLAIN)
		style = STYLE_STRONG;
	if (id == COLUMN_HOLDER_STATE)
		split_share(text, line_room(line), percent);
	if (id == COLUMN_HOLDER && row->holding)
		draw_holder(line, style, text, row->holding);
	else
		line_fit(line, style, text, line_room(line),
			 id == COLUMN_COMM && row_is_partial(row) ? CUT_MIDDLE : CUT_END);
}

/* A program's folder gives way to its arguments. */
static void draw_command(struct line *line, const struct table *table, const struct row *row)
{
	char text[TEXT_MAX];
	int width = column_format(COLUMN_COMMAND, table, row, text);
	const char *slash = *text == '/' ? memrchr(text, '/', strcspn(text, " ")) : NULL;

	line_fit(line, cells_style(COLUMN_COMMAND, table, row),
		 slash && width > line_room(line) ? slash + 1 : text, line_room(line), CUT_END);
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

/* A blank says that there is nothing to tell, where a dash would say that it is not known. */
static bool is_blank(enum column_id id, const struct row *row)
{
	if (id == COLUMN_NS_PID)
		return !row->name || !name_has_inner_ids(row->name);
	return id == COLUMN_WAITING && !row->figures.waiting;
}

/* The last text in the row says that a task is blocked for an unknown cause. */
static void add_blocked(struct line *cell, const struct column_widths *plan, enum column_id id,
			const struct row *row)
{
	const char *label = row_kind_label(ROW_BLOCKED);
	enum column_id place = plan->ids[0];

	for (const enum column_id *other = plan->ids; *other; other++)
		if (*other == COLUMN_TYPE || *other == COLUMN_COMMAND)
			place = *other;
	if (id != place || !row->name || !row->name->text)
		return;
	if (id == plan->ids[0])
		line_add(cell, STYLE_PLAIN, "  ");
	else
		line_start(cell, cell->limit);
	line_fit(cell, STYLE_WARNING,
		 text_width(label) <= line_room(cell) ? label : "cause unknown", line_room(cell),
		 CUT_END);
}

void cells_draw(struct line *cell, struct browser *browser, const struct column_widths *plan,
		enum column_id id, const struct row *row)
{
	const struct table *table = &browser->table;
	enum view_id view = browser_level(browser)->view;
	bool is_name = id == views[view].name_column;
	char children[FIGURE_MAX] = "";

	if (is_name && row->children && !row->expanded)
		snprintf(children, sizeof(children), " (%u)", row->children);
	line_start(cell, plan->widths[id] - text_width(children));
	if (is_name && browser->trees[view])
		draw_branches(cell, table, row);
	if (id == COLUMN_CGROUP)
		draw_cgroup(cell, table, row);
	else if (id == COLUMN_NAME)
		lock_cell_draw(cell, table, row, !plan->widths[COLUMN_TYPE]);
	else if (id == COLUMN_CALLER)
		draw_caller(cell, table, row);
	else if (id == COLUMN_COMMAND)
		draw_command(cell, table, row);
	else if (!is_blank(id, row))
		draw_text(cell, id, table, row,
			  plan->widths[COLUMN_WAIT_TOTAL] ? COLUMN_WAIT_TOTAL :
							    browser_sort(browser));
	cell->limit = plan->widths[id];
	line_add(cell, STYLE_FAINT, children);
	if (row->kind == ROW_BLOCKED)
		add_blocked(cell, plan, id, row);
}
