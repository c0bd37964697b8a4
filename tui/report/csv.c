// SPDX-License-Identifier: MIT
/*
 * CSV as in RFC 4180, but with plain line ends. All views and reports share one heading, so that
 * the output is one table; a column that is not a row's own is empty.
 */
#include <inttypes.h>

#include "tui/format/stacks.h"
#include "tui/report/writers.h"

struct sheet {
	const struct report *report;
	enum column_id ids[REPORT_COLUMNS_MAX];
	enum view_id view;
	struct table table;
	struct stacks stacks;
};

static void print_escaped(FILE *out, const char *clean)
{
	for (; *clean; clean++) {
		if (*clean == '"')
			fputc('"', out);
		fputc(*clean, out);
	}
}

static void print_text(FILE *out, const char *text)
{
	char clean[TEXT_MAX];
	const char *quote;

	text_clean_utf8(clean, sizeof(clean), text);
	quote = strpbrk(clean, "\",; ") ? "\"" : "";
	fprintf(out, "%s%s", quote, report_formula_guard(clean));
	print_escaped(out, clean);
	fputs(quote, out);
}

static void print_value(const struct sheet *sheet, enum column_id id, const struct row *row)
{
	FILE *out = sheet->report->out;
	struct value value;

	if (!column_is_figure(id) && id != column_of_split(sheet->report->options->split) &&
	    !view_is_identified_by(sheet->view, id))
		return;
	column_value(id, &sheet->table, row, &value);
	if (!value.known)
		return;
	if (columns[id].unit == UNIT_TEXT)
		print_text(out, value.text);
	else if (columns[id].unit == UNIT_SHARE)
		fprintf(out, "%.4f", value.share);
	else
		fprintf(out, "%" PRIu64, value.number);
}

/* The one with the most waiting. */
static void print_stack(const struct sheet *sheet, const struct row *row)
{
	FILE *out = sheet->report->out;
	const struct row_stack *stack;
	struct frame_walk walk = { 0 };
	char frame[TEXT_MAX], clean[TEXT_MAX];

	if (stacks_of(&sheet->stacks, row, &stack))
		walk = FRAME_WALK(stack);
	fputs(",\"", out);
	for (bool first = true; stacks_next_frame(&walk, frame, sizeof(frame)); first = false) {
		text_clean_utf8(clean, sizeof(clean), frame);
		fputs(first ? report_formula_guard(clean) : " < ", out);
		print_escaped(out, clean);
	}
	fputc('"', out);
}

static void print_row(const struct sheet *sheet, const struct row *row)
{
	const struct report *report = sheet->report;
	const char *marks[REPORT_MARKS_MAX];
	size_t count = report_marks(row, marks);
	char end[FIGURE_MAX];

	for (const enum column_id *id = sheet->ids; *id; id++) {
		print_value(sheet, *id, row);
		fputc(',', report->out);
	}
	fprintf(report->out, "%s,", row_kind_name(row->kind));
	for (size_t i = 0; i < count; i++)
		fprintf(report->out, "%s%s", i ? " " : "", marks[i]);
	fprintf(report->out, ",%s,%s", views[sheet->view].name,
		text_timestamp(end, report->selection.last->wall));
	if (report->options->stacks)
		print_stack(sheet, row);
	fputc('\n', report->out);
}

int write_csv(struct report *report)
{
	const struct options *options = report->options;
	enum column_id identities[VIEWS * VIEW_COLUMNS_MAX], *next = identities;
	enum column_id usual[REPORT_COLUMNS_MAX] = { COLUMN_END };
	struct sheet sheet = { .report = report };
	int err = 0;

	for (size_t i = 0; i < options->view_count; i++) {
		report_add_measures(options->views[i], usual);
		for (const enum column_id *id = views[options->views[i]].identity; *id; id++)
			*next++ = *id;
	}
	*next = COLUMN_END;
	report_columns(report, usual, identities, sheet.ids);
	if (!options->quiet && !report->written) {
		for (const enum column_id *id = sheet.ids; *id; id++)
			fprintf(report->out, "%s,", columns[*id].name);
		fprintf(report->out, "kind,marks,view,end%s\n", options->stacks ? ",stack" : "");
	}
	for (size_t i = 0; !err && i < options->view_count; i++) {
		sheet.view = options->views[i];
		err = report_table(report, sheet.view, &sheet.table);
		if (!err && options->stacks)
			err = stacks_build(&sheet.stacks, &sheet.table,
					   sheet.view == VIEW_HOLDER ? GROUPING_HOLDER_STACK :
								       GROUPING_STACK);
		for (size_t at = 0; !err && at < sheet.table.order.count; at++)
			print_row(&sheet, table_row(&sheet.table, at));
	}
	stacks_free(&sheet.stacks);
	table_free(&sheet.table);
	return err;
}
