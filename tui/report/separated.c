// SPDX-License-Identifier: MIT
/*
 * The lines of -x, which scripts that were written for perf can read.
 */
#include <inttypes.h>

#include "tui/format/stacks.h"
#include "tui/report/writers.h"

/* A spreadsheet may split a line at commas or semicolons, whatever the separator is. */
static char *copy_guarded(char *out, const char *clean, const char *separator)
{
	for (const char *at = clean; *at; at++) {
		if (at == clean || (strchr(",;", at[-1]) && (at[-1] != *separator || separator[1])))
			out = stpcpy(out, report_formula_guard(at));
		*out++ = *at;
	}
	*out = '\0';
	return out;
}

/* Also true where the end of @text and the separator after it would read as an earlier one. */
static bool starts_separator(const char *text, size_t length, const char *separator)
{
	size_t wanted = strlen(separator);

	if (length >= wanted)
		return !memcmp(text, separator, wanted);
	return !memcmp(text, separator, length) &&
	       !memcmp(separator, separator + length, wanted - length);
}

/* There is no quoting, so separators and double quotes within a name are replaced. */
static void print_text(const struct report *report, const char *text)
{
	const char *separator = report->options->separator;
	char clean[TEXT_MAX], guarded[2 * TEXT_MAX], *end;

	text_clean_utf8(clean, sizeof(clean), text);
	end = copy_guarded(guarded, clean, separator);
	for (const char *at = guarded; at < end; at++) {
		if (*at != '"' && !starts_separator(at, (size_t)(end - at), separator)) {
			fputc(*at, report->out);
			continue;
		}
		fputc(strchr(separator, '?') ? '_' : '?', report->out);
		/* The rest of a UTF-8 character goes with its first byte. */
		while ((at[1] & 0xc0) == 0x80)
			at++;
	}
}

static void print_value(const struct report *report, enum column_id id, const struct table *table,
			const struct row *row)
{
	struct value value;

	column_value(id, table, row, &value);
	if (!value.known)
		return;
	if (columns[id].unit == UNIT_TEXT)
		print_text(report, value.text);
	else if (columns[id].unit == UNIT_SHARE)
		fprintf(report->out, "%.4f", value.share);
	else
		fprintf(report->out, "%" PRIu64, value.number);
}

/* perf has one stack for a row, so this is the one with the most waiting. */
static void print_stack(const struct report *report, const struct stacks *stacks,
			const struct row *row)
{
	const struct row_stack *stack;
	struct frame_walk walk = { 0 };
	char frame[TEXT_MAX];

	if (stacks_of(stacks, row, &stack))
		walk = FRAME_WALK(stack);
	fprintf(report->out, "%s ", report->options->separator);
	for (const char *between = ""; stacks_next_frame(&walk, frame, sizeof(frame));
	     between = ": ") {
		fputs(between, report->out);
		print_text(report, frame);
	}
}

static void print_headings(const struct report *report, const enum column_id *ids)
{
	const char *separator = report->options->separator;

	for (const enum column_id *id = ids; *id; id++)
		fprintf(report->out, "%s %s", id == ids ? "# output:" : separator,
			columns[*id].title);
	if (report->options->stacks)
		fprintf(report->out, "%s stacktrace", separator);
	fputc('\n', report->out);
}

static int print_view(const struct report *report, enum view_id view)
{
	static const enum column_id usual[] = { COLUMN_CONTENDED, COLUMN_WAIT_TOTAL,
						COLUMN_WAIT_MAX, COLUMN_AVG_WAIT, COLUMN_END };
	const struct options *options = report->options;
	enum column_id ids[REPORT_COLUMNS_MAX];
	struct stacks stacks = { 0 };
	struct table table = { 0 };
	bool estimated = false;
	int err = report_table(report, view, &table);

	if (!err && options->stacks)
		err = stacks_build(&stacks, &table,
				   view == VIEW_HOLDER ? GROUPING_HOLDER_STACK : GROUPING_STACK);
	report_columns(report, usual, views[view].perf, ids);
	if (!options->quiet)
		print_headings(report, ids);
	for (size_t at = 0; !err && at < table.order.count; at++) {
		const struct row *row = table_row(&table, at);

		for (const enum column_id *id = ids; *id; id++) {
			if (id != ids)
				fprintf(report->out, "%s ", options->separator);
			print_value(report, *id, &table, row);
		}
		if (options->stacks)
			print_stack(report, &stacks, row);
		fputc('\n', report->out);
		estimated |= row->figures.flags & WAIT_ESTIMATED;
	}
	if (estimated && !options->quiet)
		fputs("# callers of frequent spins are estimated from a sample; --all-stacks makes them exact\n",
		      report->out);
	stacks_free(&stacks);
	table_free(&table);
	return err;
}

int write_separated(struct report *report)
{
	int err = 0;

	for (size_t i = 0; !err && i < report->options->view_count; i++)
		err = print_view(report, report->options->views[i]);
	return err;
}
