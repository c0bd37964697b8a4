// SPDX-License-Identifier: MIT
#include "tui/report/html_tables.h"

#include <inttypes.h>

#include "tui/format/stacks.h"
#include "tui/report/html.h"
#include "tui/report/html_charts.h"

/* So that the page stays small enough to send. */
#define ROWS_DEFAULT 100
#define STACKS_MAX 5

struct sheet {
	FILE *out;
	enum column_id ids[REPORT_COLUMNS_MAX];
	size_t width;
	struct table table;
	struct stacks waiters, holders;
};

static const char *class_of(enum column_id id)
{
	return columns[id].unit == UNIT_TEXT ? " class=text" : "";
}

static void print_headings(struct sheet *sheet)
{
	fputs("<div class=scroll><table><thead><tr><td>", sheet->out);
	for (const enum column_id *id = sheet->ids; *id; id++, sheet->width++)
		fprintf(sheet->out, "<th%s title=\"%s\"><button>%s</button>", class_of(*id),
			columns[*id].help, columns[*id].title);
	fputs("</thead>\n", sheet->out);
}

static void print_cell(const struct sheet *sheet, enum column_id id, const struct row *row)
{
	char text[TEXT_MAX];
	struct value value;

	column_value(id, &sheet->table, row, &value);
	fprintf(sheet->out, "<td%s", class_of(id));
	if (value.known && columns[id].unit == UNIT_SHARE)
		fprintf(sheet->out, " data-value=%.6f class=bar style=\"--part:%.1f%%\"",
			value.share, value.share * 100);
	else if (value.known && columns[id].unit != UNIT_TEXT)
		fprintf(sheet->out, " data-value=%" PRIu64, value.number);
	fputc('>', sheet->out);
	column_describe(id, &sheet->table, row, text);
	html_text(sheet->out, text);
	if (id == COLUMN_CGROUP && row->name && row->name->gone)
		fputs(" (gone)", sheet->out);
}

static void print_stacks(FILE *out, const struct stacks *stacks, const struct row *row,
			 const char *whose)
{
	const struct row_stack *found;
	size_t count = stacks_of(stacks, row, &found);
	char time[FIGURE_MAX];

	for (const struct row_stack *stack = found;
	     stack < found + count && stack < found + STACKS_MAX; stack++) {
		fprintf(out, "<div><h4>%s, for %s%s</h4>", whose, stacks_mark(stack),
			text_time(time, stack->figures.tally.time));
		html_frames(out, stack->frames, stack->user_frames);
		fputs("</div>", out);
	}
	if (count > STACKS_MAX)
		fprintf(out, "<p class=faint>and %zu more</p>", count - STACKS_MAX);
}

static void print_row(const struct sheet *sheet, const struct row *row)
{
	fputs("<tbody><tr><td><details><summary aria-label=Details></summary></details>",
	      sheet->out);
	for (const enum column_id *id = sheet->ids; *id; id++)
		print_cell(sheet, *id, row);
	fprintf(sheet->out,
		"<tr class=more><td><td colspan=%zu><div><div><h4>Lengths of waits</h4>",
		sheet->width);
	html_histogram(sheet->out, &row->lengths);
	fputs("</div>", sheet->out);
	print_stacks(sheet->out, &sheet->waiters, row, "Waiters");
	print_stacks(sheet->out, &sheet->holders, row, "Holder");
	fputs("</div></tbody>\n", sheet->out);
}

static void choose_columns(struct sheet *sheet, const struct report *report, enum view_id view)
{
	enum column_id usual[REPORT_COLUMNS_MAX] = { COLUMN_CONTENDED, COLUMN_WAIT_TOTAL,
						     COLUMN_SHARE,     COLUMN_SPIN_TOTAL,
						     COLUMN_WAIT_MAX,  COLUMN_AVG_WAIT,
						     COLUMN_P99,       COLUMN_WAITING };
	enum column_id shown[REPORT_COLUMNS_MAX] = { COLUMN_END };

	report_add_known(&sheet->table, views[view].own_figures, usual);
	report_add_known(&sheet->table, views[view].shown, shown);
	report_columns(report, usual, shown, sheet->ids);
}

int html_view(const struct report *report, enum view_id view)
{
	struct sheet sheet = { .out = report->out };
	int err = report_table(report, view, &sheet.table);
	size_t count = sheet.table.order.count;

	if (!report->options->entries && count > ROWS_DEFAULT)
		count = ROWS_DEFAULT;
	err = err ?: stacks_build(&sheet.waiters, &sheet.table, GROUPING_STACK);
	err = err ?: stacks_build(&sheet.holders, &sheet.table, GROUPING_HOLDER_STACK);
	fprintf(sheet.out, "<section id=%s><h2>%s</h2>\n", views[view].name, views[view].title);
	if (!count) {
		fputs(HTML_NONE, sheet.out);
	} else if (!err) {
		choose_columns(&sheet, report, view);
		print_headings(&sheet);
		for (size_t at = 0; at < count; at++)
			print_row(&sheet, table_row(&sheet.table, at));
		fputs("</table></div>\n", sheet.out);
	}
	if (count < sheet.table.rows.count)
		fprintf(sheet.out,
			"<p class=faint>The first %zu of %zu rows; -E sets how many.</p>\n", count,
			sheet.table.rows.count);
	fputs("</section>\n", sheet.out);
	stacks_free(&sheet.waiters);
	stacks_free(&sheet.holders);
	table_free(&sheet.table);
	return err;
}

static void print_hot_lines(const struct report *report, const profile_lines *lines, bool whole)
{
	char function[TEXT_MAX], share[FIGURE_MAX];
	FILE *out = report->out;

	fprintf(out, "<section><h3>%s</h3>\n", whole ? "With their stacks" : "Functions");
	for (size_t at = 0; at < lines->count && at < report_hot_lines(report); at++) {
		const struct profile_line *line = &lines->items[at];
		const char *rest = text_next_frame(function, sizeof(function), line->frames);

		fprintf(out, "%s class=\"hot%s\"><span>", whole ? "<details><summary" : "<div",
			line->in_lock ? " lock" : "");
		html_text(out, text_percent(share, profile_share(&report->profile, line->time)));
		fputs("</span>", out);
		html_text(out, function);
		fputs(whole ? "</summary>" : "</div>\n", out);
		if (whole) {
			html_frames(out, rest, NULL);
			fputs("</details>\n", out);
		}
	}
	fputs(lines->count ? "</section>" : HTML_NONE "</section>", out);
}

void html_hotspots(const struct report *report)
{
	const struct profile *profile = &report->profile;
	char text[TEXT_MAX], busy[FIGURE_MAX], in_lock[FIGURE_MAX];

	snprintf(
		text, sizeof(text),
		"Of all CPU time, sampled at %u Hz, %s was busy and %s was in lock code, which is coloured.",
		report->store->machine.frequency,
		text_percent(busy, profile_share(profile, profile->busy)),
		text_percent(in_lock, profile_share(profile, profile->in_lock)));
	fputs("<h2 id=hotspots>Hotspots</h2>\n<p>", report->out);
	html_text(report->out, text);
	fputs("</p><p class=faint>" PROFILE_CAVEAT "</p><div class=charts>", report->out);
	print_hot_lines(report, &profile->functions, false);
	print_hot_lines(report, &profile->stacks, true);
	fputs("</div>\n", report->out);
}
