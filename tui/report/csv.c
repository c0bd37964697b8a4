// SPDX-License-Identifier: MIT
/*
 * Writes CSV as in RFC 4180, but with plain line ends. All views and reports share one heading, so
 * that the output is one table. A column of another view is left empty.
 */
#include "tui/report/listing.h"
#include "tui/report/writers.h"

/* These follow all others, so that the columns of released versions keep their positions. */
static const enum column_id last_columns[] = { COLUMN_CLASS, COLUMN_POLLED, COLUMN_END };

static void print_escaped(FILE *out, const char *clean)
{
	for (; *clean; clean++) {
		if (*clean == '"')
			fputc('"', out);
		fputc(*clean, out);
	}
}

static void print_text(const struct report *report, const char *text)
{
	FILE *out = report->out;
	char clean[TEXT_MAX];
	const char *quote;

	text_clean_utf8(clean, sizeof(clean), text);
	quote = strpbrk(clean, "\",; ") ? "\"" : "";
	fprintf(out, "%s%s", quote, listing_formula_guard(clean));
	print_escaped(out, clean);
	fputs(quote, out);
}

static void print_stack(FILE *out, struct frame_walk walk)
{
	char frame[TEXT_MAX], clean[TEXT_MAX];

	fputs(",\"", out);
	for (bool first = true; stacks_next_frame(&walk, frame, sizeof(frame)); first = false) {
		text_clean_utf8(clean, sizeof(clean), frame);
		fputs(first ? listing_formula_guard(clean) : " < ", out);
		print_escaped(out, clean);
	}
	fputc('"', out);
}

static void print_row(const struct listing *listing, const struct row *row)
{
	const struct report *report = listing->report;
	const char *marks[ROW_MARKS_MAX];
	size_t count = listing_marks(row, marks);
	char end[FIGURE_MAX];

	for (const enum column_id *id = listing->ids; *id; id++) {
		if (column_is_figure(*id) || *id == column_of_split(report->options->split) ||
		    view_has_column(listing->view, *id))
			listing_print_value(listing, *id, row, print_text);
		fputc(',', report->out);
	}
	fprintf(report->out, "%s,", row_kind_name(row->kind));
	for (size_t i = 0; i < count; i++)
		fprintf(report->out, "%s%s", i ? " " : "", marks[i]);
	fprintf(report->out, ",%s,%s", views[listing->view].name,
		text_timestamp(end, report->selection.last->wall));
	if (report->options->stacks)
		print_stack(report->out, listing_main_stack(listing, row));
	for (const enum column_id *id = last_columns; *id; id++) {
		fputc(',', report->out);
		listing_print_value(listing, *id, row, print_text);
	}
	fputc('\n', report->out);
}

static void print_view(struct listing *listing)
{
	const struct report *report = listing->report;
	const struct options *options = report->options;
	enum column_id usual[COLUMNS] = { COLUMN_END }, identity[COLUMNS] = { COLUMN_END };

	for (size_t i = 0; i < options->view_count; i++) {
		listing_add_figures(usual, options->views[i]);
		for (const enum column_id *id = views[options->views[i]].identity; *id; id++)
			column_add(identity, *id);
	}
	listing_choose_columns(listing, usual, identity);
	if (!options->quiet && !report->written && listing->view == options->views[0]) {
		for (const enum column_id *id = listing->ids; *id; id++)
			fprintf(report->out, "%s,", columns[*id].name);
		fprintf(report->out, "kind,marks,view,end%s", options->stacks ? ",stack" : "");
		for (const enum column_id *id = last_columns; *id; id++)
			fprintf(report->out, ",%s", columns[*id].name);
		fputc('\n', report->out);
	}
	for (size_t at = 0; at < listing->table.order.count; at++)
		print_row(listing, table_row(&listing->table, at));
}

int write_csv(struct report *report)
{
	return listing_print_all(report, report->options->stacks, print_view, NULL);
}
