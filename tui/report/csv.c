// SPDX-License-Identifier: MIT
/*
 * Writes CSV as in RFC 4180, but with plain line ends. All views and reports share one heading, so
 * that the output is one table. A column of another view is left empty.
 */
#include <errno.h>

#include "tui/report/row_fields.h"
#include "tui/report/writers.h"

/* These columns follow all others, so that those of released versions keep their positions. */
struct last_columns {
	enum column_id ids[COLUMNS];
	struct field_path paths[ROW_PATHS_MAX];
	size_t path_count;
	bool failed;
};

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

static void print_member(const struct report *report, const json_t *value,
			 const struct field_path *path)
{
	for (size_t i = 0; i < FIELD_PATH_DEPTH && path->names[i]; i++)
		value = json_object_get(value, path->names[i]);
	fputc(',', report->out);
	if (json_is_string(value))
		print_text(report, json_string_value(value));
	else if (json_is_integer(value))
		fprintf(report->out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
	else if (json_is_real(value))
		fprintf(report->out, "%.*f", path->is_rate ? 9 : 4, json_real_value(value));
	else if (json_is_boolean(value))
		fputs(json_is_true(value) ? "true" : "false", report->out);
}

static void print_last_columns(const struct listing *listing, const struct row *row)
{
	struct last_columns *last = listing->context;
	json_t *fields = row_fields_of(listing, row);

	for (const enum column_id *id = last->ids; *id; id++) {
		fputc(',', listing->report->out);
		if (*id != COLUMN_LABEL || listing->view == VIEW_LOCK)
			listing_print_value(listing, *id, row, print_text);
	}
	for (size_t i = 0; i < last->path_count; i++)
		print_member(listing->report, fields, &last->paths[i]);
	last->failed |= !fields;
	json_decref(fields);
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
	print_last_columns(listing, row);
	fputc('\n', report->out);
}

static void print_headings(const struct listing *listing)
{
	const struct last_columns *last = listing->context;
	FILE *out = listing->report->out;

	for (const enum column_id *id = listing->ids; *id; id++)
		fprintf(out, "%s,", columns[*id].name);
	fprintf(out, "kind,marks,view,end%s", listing->report->options->stacks ? ",stack" : "");
	/* The cgroup view has a column "label" already. */
	for (const enum column_id *id = last->ids; *id; id++)
		fprintf(out, ",%s%s",
			*id == COLUMN_LABEL && column_is_among(*id, listing->ids) ? "lock_" : "",
			columns[*id].name);
	for (size_t at = 0; at < last->path_count; at++)
		for (size_t i = 0; i < FIELD_PATH_DEPTH && last->paths[at].names[i]; i++)
			fprintf(out, "%c%s", i ? '_' : ',', last->paths[at].names[i]);
	fputc('\n', out);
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
	if (!options->quiet && !report->written && listing->view == options->views[0])
		print_headings(listing);
	for (size_t at = 0; at < listing->table.order.count; at++)
		print_row(listing, table_row(&listing->table, at));
}

int write_csv(struct report *report)
{
	const struct options *options = report->options;
	struct last_columns last = { .ids = { COLUMN_CLASS, COLUMN_POLLED } };
	int err;

	if (options_have_view(options, VIEW_LOCK))
		column_add(last.ids, COLUMN_LABEL);
	last.path_count = row_fields_paths(last.paths, report);
	err = listing_print_all(report, options->stacks, print_view, &last);
	return last.failed ? -ENOMEM : err;
}
