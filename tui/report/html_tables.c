// SPDX-License-Identifier: MIT
/* The HTML page's tables of views and hotspots. */
#include "tui/report/html.h"

#include <inttypes.h>

#include "tui/format/class_style.h"
#include "tui/format/holding_text.h"
#include "tui/format/title.h"
#include "tui/report/listing.h"

/* These limits keep the page small enough to send. */
#define ROWS_DEFAULT 100
#define STACKS_MAX 5

static const char *class_of(enum column_id id)
{
	return columns[id].unit >= UNIT_FLAG ? " class=text" : "";
}

static void print_headings(FILE *out, const struct listing *listing)
{
	fputs("<div class=scroll><table><thead><tr><td>", out);
	for (const enum column_id *id = listing->ids; *id; id++)
		fprintf(out, "<th%s title=\"%s\"><button>%s</button>", class_of(*id),
			columns[*id].help, class_column_title(listing_class(listing), *id));
	fputs("</thead>\n", out);
}

static void print_cell(FILE *out, const struct listing *listing, enum column_id id,
		       const struct row *row)
{
	char text[TEXT_MAX];
	struct value value;

	column_value(id, &listing->table, row, &value);
	fprintf(out, "<td%s", class_of(id));
	if (value.known && columns[id].unit == UNIT_SHARE)
		fprintf(out, " data-value=%.6f class=bar style=\"--part:%.1f%%\"", value.share,
			value.share * 100);
	else if (value.known && columns[id].unit != UNIT_TEXT)
		fprintf(out, " data-value=%" PRIu64, value.number);
	column_describe(column_for_people(id, row), &listing->table, row, text);
	html_text(out, ">", text, id == COLUMN_CGROUP ? title_gone(row) : "");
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
		html_frames(out, FRAME_WALK(stack));
		fputs("</div>", out);
	}
	if (count > STACKS_MAX)
		fprintf(out, "<p class=faint>and %zu more</p>", count - STACKS_MAX);
}

static void print_holding(FILE *out, const struct listing *listing, const struct row *row)
{
	const struct holding *lock = listing_lock_holding(listing, row);
	char text[TEXT_MAX], share[FIGURE_MAX], time[FIGURE_MAX];
	struct state_line state;

	if (!(row->holding && row->holding->has_states) &&
	    !(lock && (lock->turn || lock->untraced_spin)))
		return;
	fputs("<div class=why><h4>Why tasks waited</h4>", out);
	for (size_t rank = 0; holding_text_state(&state, row->holding, rank); rank++) {
		fprintf(out, "<p class=bar style=\"--part:%.1f%%\">", state.share * 100);
		html_text(out, "<strong>", text_percent(share, state.share), "</strong> ");
		fprintf(out, "(~%s) ", text_time(time, state.time));
		html_text(out, "", state.text, "</p>");
	}
	if (holding_text_turn(text, lock))
		html_text(out, "<p>", text, "</p>");
	if (holding_text_untraced_spin(text, lock))
		html_text(out, "<p>", text, "</p>");
	fputs("</div>", out);
}

/* Each row is a <tbody>, so that its details stay with it when the reader sorts the table. */
static void print_row(FILE *out, const struct listing *listing, const struct row *row)
{
	size_t cells = 0;

	fputs("<tbody><tr><td><details><summary aria-label=Details></summary></details>", out);
	while (listing->ids[cells])
		print_cell(out, listing, listing->ids[cells++], row);
	fprintf(out, "<tr class=more><td><td colspan=%zu><div>", cells);
	print_holding(out, listing, row);
	fputs("<div><h4>Lengths of waits</h4>", out);
	html_histogram(out, &row->lengths);
	fputs("</div>", out);
	if (row->name && row->name->description && row->name->text)
		html_text(out, "<div><h4>Place in its slab object</h4>", row->name->text, "</div>");
	print_stacks(out, &listing->waiters, row, "Waiters");
	print_stacks(out, &listing->running, row, "Holder running");
	print_stacks(out, &listing->holders, row, "Holder");
	fputs("</div></tbody>\n", out);
}

/* A narrow window cuts off the last columns of a wide table, and an address tells least. */
static void put_address_last(enum column_id list[COLUMNS])
{
	for (enum column_id *id = list; id[0] && id[1]; id++) {
		if (id[0] == COLUMN_ADDRESS) {
			id[0] = id[1];
			id[1] = COLUMN_ADDRESS;
		}
	}
}

static void choose_columns(struct listing *listing)
{
	static const enum column_id figures[] = {
		COLUMN_CONTENDED, COLUMN_WAIT_TOTAL, COLUMN_SHARE, COLUMN_SPIN_TOTAL,
		COLUMN_WAIT_MAX,  COLUMN_AVG_WAIT,   COLUMN_P99,   COLUMN_WAITING,
	};
	enum column_id usual[COLUMNS] = { COLUMN_END }, shown[COLUMNS] = { COLUMN_END };

	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		if (figures[i] != COLUMN_SPIN_TOTAL || listing_class(listing) == CLASS_KERNEL)
			column_add(usual, figures[i]);
	listing_add_known(usual, listing, views[listing->view].own_figures);
	listing_add_shown(shown, listing);
	if (listing_add_holding(shown, listing))
		put_address_last(shown);
	listing_choose_columns(listing, usual, shown);
}

static void print_view(struct listing *listing)
{
	enum wait_class class = listing_class(listing);
	size_t count = listing->table.order.count;
	FILE *out = listing->report->out;

	choose_columns(listing);
	fputs("<section id=", out);
	html_id(out, class, views[listing->view].name);
	fprintf(out, "><h3>%s</h3>\n", class_view_title(class, listing->view));
	if (count)
		print_headings(out, listing);
	for (size_t at = 0; at < count; at++)
		print_row(out, listing, table_row(&listing->table, at));
	fputs(count ? "</table></div>\n" : HTML_NONE, out);
	if (count < listing->table.rows.count)
		fprintf(out, "<p class=faint>The first %zu of %zu rows; -E sets how many.</p>\n",
			count, listing->table.rows.count);
	fputs("</section>\n", out);
}

int html_view(const struct report *report, enum wait_class class, enum view_id view)
{
	return listing_print(
		(struct listing){ report, report_part(report, class), view,
				  .rows_max = report->options->entries ?: ROWS_DEFAULT },
		true, print_view);
}

static void print_hot_lines(const struct report *report, const profile_lines *lines,
			    bool with_stacks)
{
	char function[TEXT_MAX], share[FIGURE_MAX];
	FILE *out = report->out;

	fprintf(out, "<section><h3>%s</h3>\n", with_stacks ? "With their stacks" : "Functions");
	for (size_t at = 0; at < report_hot_count(report, lines); at++) {
		const struct profile_line *line = &lines->items[at];
		const char *rest = text_next_frame(function, sizeof(function), line->frames);

		fprintf(out, "%s class=\"hot%s\"><span>",
			with_stacks ? "<details><summary" : "<div", line->in_lock ? " lock" : "");
		html_text(out, "", text_percent(share, profile_share(&report->profile, line->time)),
			  "</span>");
		html_text(out, "", function, with_stacks ? "</summary>" : "</div>\n");
		if (with_stacks) {
			html_frames(out, stacks_walk(rest));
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
	html_text(report->out, "<h2 id=hotspots>Hotspots</h2>\n<p>", text,
		  "</p><p class=faint>" PROFILE_CAVEAT "</p><div class=charts>");
	print_hot_lines(report, &profile->functions, false);
	print_hot_lines(report, &profile->stacks, true);
	fputs("</div>\n", report->out);
}
