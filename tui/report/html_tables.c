// SPDX-License-Identifier: MIT
/*
 * Prints the HTML page's tables. A row starts with its name, and then tells who held the lock and
 * who waited. Each row is a <tbody>, so that its details stay with it when the table is sorted.
 */
#include "tui/report/html_table.h"

#include "tui/format/change_text.h"
#include "tui/format/class_style.h"

/* The reader may never have used locktop, so the page has plainer words than other reports. */
static const char *const figure_titles[COLUMNS] = {
	[COLUMN_CONTENDED] = "waits",	       [COLUMN_WAIT_TOTAL] = "summed wait",
	[COLUMN_WAIT_MAX] = "longest",	       [COLUMN_WAIT_MIN] = "shortest",
	[COLUMN_AVG_WAIT] = "average",	       [COLUMN_SPIN_TOTAL] = "summed spin",
	[COLUMN_SLEEP_TOTAL] = "summed sleep", [COLUMN_WAITING] = "still waiting",
};

static const struct view_words {
	const char *noun, *about;
} usual_words[VIEWS] = {
	[VIEW_LOCK] = { "lock", "What tasks waited for, and who held it meanwhile." },
	[VIEW_HOLDER] = { "holder", "Who made others wait. The figures are those of the waiters." },
	[VIEW_CALLER] = { "caller", "The code that had to wait." },
	[VIEW_TASK] = { "task", "Who waited. Threads of one name share a row." },
	[VIEW_CGROUP] = { "cgroup", "The services and containers whose tasks waited." },
}, class_words[WAIT_CLASSES][VIEWS] = {
	[CLASS_FILE][VIEW_LOCK] = { "file", "The locked files, and who held them meanwhile." },
	[CLASS_BLOCKED][VIEW_LOCK] = { "object", "The files, devices and events that tasks slept on." },
	[CLASS_BLOCKED][VIEW_HOLDER] = { "waker", "Who ended the sleep of others. The figures are those of the sleepers." },
};

static const struct view_words *words_of(enum wait_class class, enum view_id view)
{
	return class_words[class][view].noun ? &class_words[class][view] : &usual_words[view];
}

static const char *title_of_figure(enum column_id id)
{
	return figure_titles[id] ?: columns[id].title;
}

/* The columns of text between a row's name and its figures. */
struct layout {
	const struct html_table *table;
	FILE *out;
	const char *holder; /* the title of that column, or NULL if there is none */
	bool state, waiters;
	size_t columns;
};

static struct layout layout_of(const struct html_table *table)
{
	struct layout layout = { table, table->page->out, .waiters = table->view == VIEW_LOCK };

	if (table->view == VIEW_LOCK && column_is_known(COLUMN_HOLDER, &table->table))
		layout.holder = words_of(table->class, VIEW_HOLDER)->noun;
	layout.state = !layout.holder && column_is_known(COLUMN_HOLDER_STATE, &table->table);
	layout.columns = 1U + !!layout.holder + layout.state + layout.waiters;
	for (const enum column_id *id = table->ids; *id; id++)
		layout.columns++;
	return layout;
}

static void print_text_heading(FILE *out, const char *title)
{
	fprintf(out, "<th class=text><button>%s</button>", title);
}

static void print_headings(const struct layout *layout)
{
	const struct html_table *table = layout->table;

	fputs("<thead><tr>", layout->out);
	print_text_heading(layout->out, words_of(table->class, table->view)->noun);
	if (layout->holder)
		print_text_heading(layout->out, layout->holder);
	if (layout->state)
		print_text_heading(layout->out, "was mostly");
	if (layout->waiters)
		print_text_heading(layout->out, "waiters");
	for (const enum column_id *id = table->ids; *id; id++) {
		fputs(*id == table->page->report->options->sort ? "<th aria-sort=descending" :
								  "<th",
		      layout->out);
		fputs(column_is_figure(*id) ? "" : " class=id", layout->out);
		html_text(layout->out, " title=\"", columns[*id].help, "\">");
		fprintf(layout->out, "<button>%s</button>", title_of_figure(*id));
	}
	fputs("</thead>\n", layout->out);
}

/* On a narrow page there are no columns, and each cell shows its label. */
static void start_text_cell(FILE *out, const char *label)
{
	fprintf(out, "<td class=text data-label=\"%s\">", label);
}

static void print_state(const struct layout *layout, const struct row *row, const char *before,
			const char *after)
{
	struct value state;

	column_value(COLUMN_HOLDER_STATE, &layout->table->table, row, &state);
	if (state.known)
		html_text(layout->out, before, state.text, after);
}

static void print_waiters(const struct layout *layout, const struct row *row)
{
	const struct contributor *waiters;
	size_t count = contributors_of(&layout->table->waiters, row, &waiters);

	start_text_cell(layout->out, "waiters");
	if (count)
		html_contributor(layout->out, &layout->table->waiters, waiters);
	if (count > 1)
		fprintf(layout->out, "  <small class=below>and %zu more name%s</small>", count - 1,
			count > 2 ? "s" : "");
}

/* Prints a cell's tag, except for its end. @row may be NULL. Returns whether it has a value. */
static bool start_figure(const struct layout *layout, enum column_id id, const struct row *row)
{
	double number;

	fprintf(layout->out, "<td data-label=\"%s\"", title_of_figure(id));
	if (!row || !html_table_number(layout->table, id, row, &number))
		return false;
	fprintf(layout->out, " data-value=%.*f",
		columns[id].unit == UNIT_RATE  ? 9 :
		columns[id].unit == UNIT_SHARE ? 6 :
						 0,
		number);
	return true;
}

static void print_figure(const struct layout *layout, enum column_id id, const struct row *row)
{
	const struct table *table = &layout->table->table;
	bool known = start_figure(layout, id, row);
	char text[TEXT_MAX];
	/* The row's name already has a tag that says new or gone. */
	struct row untagged = *row;

	if (known && id == COLUMN_SHARE)
		fprintf(layout->out, " class=bar style=--part:%.1f%%",
			(double)row->figures.tally.time /
				(double)html_full_scale(table->selection) * 100);
	if (known && id == COLUMN_CHANGE) {
		fprintf(layout->out, " class=%s",
			trend_direction_name(
				trend_between(row->change.rate_before, row->change.rate)));
		untagged.change.kind = CHANGE_MATCHED;
	}
	column_describe(id, table, &untagged, text);
	/* Without a space, the mark of an estimate is hard to tell from the sign of a change. */
	if (id == COLUMN_CHANGE && *text == '~')
		html_text(layout->out, ">~ ", text + 1, "");
	else
		html_text(layout->out, ">", text, "");
}

/* Prints the figure of @largest, which may be NULL, as an upper bound. */
static void print_bound(const struct layout *layout, enum column_id id, const struct row *largest)
{
	char text[TEXT_MAX];

	if (!start_figure(layout, id, largest)) {
		fputs(">-", layout->out);
		return;
	}
	if (id == COLUMN_CHANGE)
		change_text_rate(text, row_change(largest));
	else
		column_describe(id, &layout->table->table, largest, text);
	html_text(layout->out,
		  id == COLUMN_CHANGE ? ">&plusmn;" :
		  strchr("<>", *text) ? ">" :
					">&le;",
		  text, "");
}

static void print_holder(const struct layout *layout, const struct row *row)
{
	start_text_cell(layout->out, layout->holder);
	if (!html_known(layout->table, COLUMN_HOLDER, row, "") && !row_has_vanished(row))
		fputs("<span class=faint>unknown</span>", layout->out);
	print_state(layout, row, " <small class=below>", "</small>");
}

/* A row that had much waiting in the baseline is not slight, however little it has now. */
static bool is_slight(const struct selection *part, const struct row *row)
{
	return row->kind != ROW_BLOCKED && html_is_slight(part, row->figures.tally.time) &&
	       html_is_slight(part, (uint64_t)(row->change.rate_before * (double)part->duration));
}

static void print_row(const struct layout *layout, const struct row *row)
{
	const struct html_table *table = layout->table;

	fputs(is_slight(table->table.selection, row) ? "<tbody class=slight><tr>" : "<tbody><tr>",
	      layout->out);
	html_row_name(table, row);
	if (layout->holder)
		print_holder(layout, row);
	if (layout->state) {
		start_text_cell(layout->out, "was mostly");
		print_state(layout, row, "", "");
	}
	if (layout->waiters)
		print_waiters(layout, row);
	for (const enum column_id *id = table->ids; *id; id++)
		print_figure(layout, *id, row);
	if (!row_has_vanished(row)) {
		fprintf(layout->out, "<tr class=more><td colspan=%zu>", layout->columns);
		html_details(table, row);
	}
	fputs("</tbody>\n", layout->out);
}

/* The line has the largest figures of those rows, so it sorts to where the first of them would. */
static void print_rest(const struct layout *layout)
{
	const struct html_rest *rest = &layout->table->rest;
	char time[FIGURE_MAX];

	fprintf(layout->out,
		"<tbody class=rest><tr><td class=name>%zu row%s left out of this page<small>They rank here or lower, and sum to %s.</small>",
		rest->count, rest->count == 1 ? "" : "s", text_time(time, rest->time));
	for (int i = !!layout->holder + layout->state + layout->waiters; i; i--)
		fputs("<td class=text>", layout->out);
	for (const enum column_id *id = layout->table->ids; *id; id++)
		print_bound(layout, *id, rest->largest[*id]);
	fputs("</tbody>\n", layout->out);
}

static void print_table(const struct html_table *table)
{
	const struct layout layout = layout_of(table);

	fputs("<div class=scroll><table>", layout.out);
	print_headings(&layout);
	for (size_t at = 0; at <= table->table.order.count; at++) {
		if (table->rest.count && at == table->rest.position)
			print_rest(&layout);
		if (at < table->table.order.count)
			print_row(&layout, table_row(&table->table, at));
	}
	fputs("</table></div>", layout.out);
}

int html_view(const struct html_page *page, enum wait_class class, enum view_id view)
{
	struct html_table table = { page, class, .view = view };
	int err = html_table_build(&table);

	if (!err) {
		fputs("<section class=view id=", page->out);
		html_id(page->out, class, views[view].name);
		fprintf(page->out, "><h3>%s</h3>\n<p class=about>%s</p>\n",
			class_view_title(class, view), words_of(class, view)->about);
		print_table(&table);
		fputs("</section>\n", page->out);
	}
	html_table_free(&table);
	return err;
}
