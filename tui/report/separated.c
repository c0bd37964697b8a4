// SPDX-License-Identifier: MIT
/*
 * Writes the lines of -x, which scripts made for perf lock contention can read.
 */
#include "model/base/str.h"
#include "tui/report/listing.h"
#include "tui/report/writers.h"

/* Guards against a formula after each comma and semicolon, where a spreadsheet may split too. */
static char *copy_guarded(char *out, const char *clean, const char *separator)
{
	for (const char *at = clean; *at; at++) {
		if (at == clean || (strchr(",;", at[-1]) && (at[-1] != *separator || separator[1])))
			out = stpcpy(out, listing_formula_guard(at));
		*out++ = *at;
	}
	*out = '\0';
	return out;
}

/* True if a separator starts at @text, even one that runs into the real separator after it. */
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
		/* Skip the continuation bytes of a UTF-8 character that was replaced. */
		while (str_continues_character(at[1]))
			at++;
	}
}

static void print_stack(const struct report *report, struct frame_walk walk)
{
	char frame[TEXT_MAX];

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

static void print_view(struct listing *listing)
{
	static const enum column_id usual[] = { COLUMN_CONTENDED, COLUMN_WAIT_TOTAL,
						COLUMN_WAIT_MAX, COLUMN_AVG_WAIT, COLUMN_END };
	const struct report *report = listing->report;
	const struct options *options = report->options;
	const enum column_id *ids = listing->ids;
	bool estimated = false;

	listing_choose_columns(listing, usual, views[listing->view].perf);
	if (!options->quiet)
		print_headings(report, ids);
	for (size_t at = 0; at < listing->table.order.count; at++) {
		const struct row *row = table_row(&listing->table, at);

		for (const enum column_id *id = ids; *id; id++) {
			if (id != ids)
				fprintf(report->out, "%s ", options->separator);
			listing_print_value(listing, *id, row, print_text);
		}
		if (options->stacks)
			print_stack(report, listing_main_stack(listing, row));
		fputc('\n', report->out);
		estimated |= row->figures.flags & WAIT_ESTIMATED;
	}
	if (estimated && !options->quiet && !report_is_sampled(report))
		fprintf(report->out,
			"# callers of frequent %s are estimated from a sample; --all-stacks makes them exact\n",
			report_estimated_noun(report));
}

int write_separated(struct report *report)
{
	return listing_print_all(report, report->options->stacks, print_view, NULL);
}
