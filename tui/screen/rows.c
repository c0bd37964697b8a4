// SPDX-License-Identifier: MIT
#include "tui/screen/rows.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "tui/format/text.h"
#include "tui/screen/cells.h"
#include "tui/screen/classes.h"
#include "tui/screen/column_widths.h"

/* An expanded cgroup without children shows its full path below it, on at most this many lines. */
#define PATH_LINES_MAX 6
#define PATH_INDENT 4
/* The average number of waiting tasks from which a bar can be full. */
#define NOTABLE_TASKS 0.05

static void draw_headings(struct browser *browser, const struct column_widths *plan,
			  struct canvas *canvas, int y)
{
	struct line *line = canvas_line(canvas, y);

	for (const enum column_id *id = plan->ids; *id; id++) {
		bool sorted = *id == browser_sort(browser);
		enum style style = sorted ? STYLE_SELECTED : STYLE_HEADING;
		bool of_objects =
			*id == COLUMN_NAME && !(browser_level(browser)->classes & CLASS_SET_LOCKS);
		const char *heading = columns[of_objects ? COLUMN_OBJECT : *id].heading;
		int start = plan->starts[*id];

		line_pad(line, STYLE_HEADING, start);
		if (columns[*id].unit == UNIT_TEXT)
			line_fit(line, style, heading, plan->widths[*id], CUT_END);
		else
			line_right(line, style, heading, start + plan->widths[*id]);
		if (sorted)
			line_add(line, style, browser->reverse ? "▲" : "▼");
		if (column_is_sortable(*id) || *id == COLUMN_SHARE)
			canvas_add_click_area(canvas, y, start, TARGET_HEADING,
					      *id == COLUMN_SHARE ? COLUMN_WAIT_TOTAL : *id);
	}
	line_pad(line, STYLE_HEADING, line->limit);
}

/* A row's share, but of no less than a notable amount, so that a trifle gets no long bar. */
static double bar_of(const struct selection *selection, const struct row *row)
{
	double notable = NOTABLE_TASKS * (double)MIN(selection->duration, STORE_WINDOW_MAX);

	return (double)row->figures.tally.time /
	       MAX((double)selection->total.tally.time, notable + 1);
}

static void draw_row(struct browser *browser, const struct column_widths *plan, struct line *line,
		     const struct row *row)
{
	for (const enum column_id *id = plan->ids; *id; id++) {
		int start = plan->starts[*id], width = plan->widths[*id];
		struct line cell;

		cells_draw(&cell, browser, plan, *id, row);
		line_pad(line, STYLE_PLAIN,
			 columns[*id].unit == UNIT_TEXT ? start : start + width - cell.width);
		line_join(line, &cell);
		if (*id == COLUMN_SHARE && plan->bar) {
			line_pad(line, STYLE_PLAIN, plan->bar_start);
			line_bar(line, STYLE_CALM, bar_of(browser->table.selection, row),
				 plan->bar);
		}
	}
	if (cells_are_negligible(&browser->table, row))
		line_highlight(line, STYLE_FAINT);
}

/* Replaces the entries of @page with the path that shows below @row, if there is one. */
static void write_path(struct browser *browser, const struct row *row, struct page *page)
{
	struct value path, id;
	char text[TEXT_MAX];

	page->entries.count = 0;
	if (row->value.grouping != GROUPING_CGROUP ||
	    !browser_is_expanded(browser, row_identity(row), false))
		return;
	column_value(COLUMN_CGROUP, &browser->table, row, &path);
	column_value(COLUMN_CGROUP_ID, &browser->table, row, &id);
	if (!path.known || !id.known)
		return;
	snprintf(text, sizeof(text), "%.4096s  (id %" PRIu64 ")", path.text, id.number);
	page_wrap(page, "", PATH_INDENT, STYLE_LABEL, text);
	if (page->entries.count > PATH_LINES_MAX)
		page->entries.count = PATH_LINES_MAX;
}

/* Scrolls further if the paths of expanded cgroups would push the cursor off the screen. */
static void scroll_past_paths(struct browser *browser, struct page *path, size_t height)
{
	struct level *level = browser_level(browser);
	size_t needed = 0;

	for (size_t at = level->cursor + 1; at-- > level->top;) {
		write_path(browser, table_row(&browser->table, at), path);
		needed += 1 + path->entries.count;
		if (needed > height) {
			level->top = at < level->cursor ? at + 1 : at;
			break;
		}
	}
}

static const char *why_empty(struct browser *browser, char out[TEXT_MAX])
{
	const struct selection *selection = browser->table.selection;
	const struct level *level = browser_level(browser);
	const struct machine *machine = &browser->store->machine;
	const char *unseen = classes_why_unseen(browser, level->classes);
	const char *activity = classes_activity(level->classes & machine->classes);

	if (!selection->last)
		return browser->ended ? "The recording holds no interval." : "Collecting…";
	if (unseen) {
		snprintf(out, TEXT_MAX, "This class is %s, so nothing is known about it.", unseen);
		return out;
	}
	if (*level->search && selection->items.count)
		return "No row matches the filter. Esc clears it.";
	if (browser->only_waiting) {
		snprintf(out, TEXT_MAX, "No task is %s now. Press n for all waits.", activity);
		return out;
	}
	if (selection->undecided)
		return "No wait is known to belong here, but some have lost the detail that would tell.";
	if (selection->lost.untimed)
		return "No wait was seen here, but short spins were only sampled.";
	if (level->steps)
		return NO_SUCH_WAITS;
	if (selection->filtered)
		return "No wait of this class in this window is within the scope and filters.";
	if (selection->lost.waits)
		return "No wait was seen in this window, but some were missed.";
	snprintf(out, TEXT_MAX, "No task was %s in this window%s.", activity,
		 machine->spinlocks_silent && level->classes & CLASS_BIT(CLASS_KERNEL) ?
			 ", but this kernel reports no spinlock waits" :
			 "");
	return out;
}

/* Returns the line after the last row. */
static int draw_rows(struct browser *browser, const struct column_widths *plan,
		     struct canvas *canvas, int y, int bottom, struct page *path)
{
	const struct level *level = browser_level(browser);

	for (size_t at = level->top; y < bottom && at < browser->table.order.count; at++) {
		const struct row *row = table_row(&browser->table, at);
		struct line *line = canvas_line(canvas, y);

		draw_row(browser, plan, line, row);
		if (at == level->cursor)
			line_highlight(line, STYLE_SELECTED);
		line_pad(line, STYLE_PLAIN, line->limit);
		canvas_add_click_area(canvas, y++, 0, TARGET_ROW, at);
		write_path(browser, row, path);
		array_for_each(entry, &path->entries)
			if (y < bottom)
				line_join(canvas_line(canvas, y++), &entry->line);
	}
	return y;
}

/* Says why the table is empty, and returns the line after that. */
static int draw_no_rows(struct browser *browser, struct canvas *canvas, int y, int bottom,
			struct page *lines)
{
	char text[TEXT_MAX];

	page_wrap(lines, "", 2, STYLE_PLAIN, why_empty(browser, text));
	array_for_each(entry, &lines->entries)
		if (y < bottom)
			line_join(canvas_line(canvas, y++), &entry->line);
	return y;
}

int rows_capacity(struct browser *browser, int height)
{
	char pointer[TEXT_MAX];

	return MAX(1, height - 1 - classes_point_elsewhere(browser, pointer));
}

int rows_draw(struct browser *browser, struct canvas *canvas, int y, int height)
{
	const struct level *level = browser_level(browser);
	size_t count = browser->table.order.count, room = browser->capacity;
	struct page lines = { .width = browser->columns };
	struct column_widths plan;
	char pointer[TEXT_MAX];
	int bottom = y + height, rows_end, err = 0;

	if (count)
		scroll_past_paths(browser, &lines, room);
	count = count - level->top < room ? count - level->top : room;
	if (level->view == VIEW_CGROUP && !browser->counts_cycles)
		browser->counts_cycles = column_is_known(COLUMN_CYCLES, &browser->table);
	column_widths_plan(&plan, browser);
	if (plan.widths[COLUMN_P50] || plan.widths[COLUMN_P99])
		err = table_fill_histograms(&browser->table, level->top, count);
	if (height > 1)
		draw_headings(browser, &plan, canvas, y++);
	rows_end = y + (int)room;
	y = count ? draw_rows(browser, &plan, canvas, y, rows_end, &lines) :
		    draw_no_rows(browser, canvas, y + (room > 2), rows_end, &lines);
	if (y < bottom && classes_point_elsewhere(browser, pointer)) {
		y += y + 1 < bottom;
		line_print(canvas_line(canvas, y), STYLE_WARNING, "  %s", pointer);
		canvas_add_click_area(canvas, y, 0, TARGET_KEY, CLASS_KEY);
	}
	array_free(&lines.entries);
	return err;
}
