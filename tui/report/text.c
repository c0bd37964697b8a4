// SPDX-License-Identifier: MIT
/*
 * Writes plain text for people, with the columns of perf lock contention.
 */
#include <inttypes.h>
#include <sys/param.h>

#include "model/query/timeline.h"
#include "tui/cli/coverage.h"
#include "tui/format/change_text.h"
#include "tui/format/class_style.h"
#include "tui/format/holding_text.h"
#include "tui/format/sentence.h"
#include "tui/format/title.h"
#include "tui/report/blocked.h"
#include "tui/report/listing.h"
#include "tui/report/writers.h"

#define TIME_WIDTH_MIN 10
#define GAP 3
#define DETAIL_INDENT "            "
#define TIMELINE_WIDTH 72
#define BANDS_MAX 16
#define RUNNING_STACKS_MAX 5
#define CLASS_TITLE_WIDTH 15

/* The rows in each table of a class that is listed without being asked for. */
#define UNASKED_ROWS 10

static void print_clean(FILE *out, const char *before, const char *text)
{
	char clean[TEXT_MAX];

	text_clean(clean, sizeof(clean), text);
	fprintf(out, "%s%s\n", before, clean);
}

/* True if the user wants to see the waits of every reported class, however few they are. */
static bool asks_for_all(const struct options *options)
{
	return options_choose_classes(options) || options->filter.locks.count ||
	       options->filter.functions.count || options->view_count == VIEWS;
}

static bool is_listed(const struct report *report, enum wait_class class)
{
	const struct tally *total = &report->selection.totals[class].tally;
	class_set changed = report->trend.better | report->trend.worse;

	/* Kernel locks always have a table, unless it would only stand in the way of a change. */
	if (changed ? changed & CLASS_BIT(class) : class == CLASS_KERNEL)
		return true;
	return (total->count || total->time ||
		comparison_rate_before(&report->comparison, CLASS_BIT(class)) > 0) &&
	       (asks_for_all(report->options) ||
		verdict_notes_class(&report->insights.verdict, class));
}

static void print_class_change(const struct report *report, enum wait_class class)
{
	static const char *const words[] = { [DIRECTION_SAME] = "Little change",
					     [DIRECTION_BETTER] = "Better",
					     [DIRECTION_WORSE] = "Worse" };
	const struct comparison *comparison = &report->comparison;
	enum direction direction = report->trend.classes[class];
	double before = comparison_rate_before(comparison, CLASS_BIT(class)),
	       now = comparison_rate_now(comparison, CLASS_BIT(class));
	char rates[2][FIGURE_MAX];

	if (direction != DIRECTION_UNKNOWN && before + now > 0)
		fprintf(report->out, "%*s%s: from %s to %s.\n", CLASS_TITLE_WIDTH, "",
			words[direction], change_text_rate(rates[0], before),
			change_text_rate(rates[1], now));
}

static void print_class_summary(const struct report *report, enum wait_class class)
{
	const struct selection *part = report_part(report, class);
	const struct tally *total = &part->total.tally;
	const char *title = wait_classes[class].title;
	char figures[2][FIGURE_MAX];
	FILE *out = report->out;

	fprintf(out, "%s:%*s", title, CLASS_TITLE_WIDTH - (int)strlen(title) - 1, "");
	if (!(report->classes & CLASS_BIT(class))) {
		fputs("not traced.\n", out);
		return;
	}
	if (!total->count && !total->time) {
		fputs("no waits.\n", out);
		return;
	}
	fprintf(out, "%s%s %s took %s", selection_is_estimate(part) ? "an estimated " : "",
		text_count(figures[0], total->count), total->count == 1 ? "wait" : "waits",
		text_time(figures[1], total->time));
	if (class == CLASS_KERNEL)
		fprintf(out, ": %s spinning and %s asleep", text_time(figures[0], total->spin),
			text_time(figures[1], tally_sleep(total)));
	fprintf(out, ". Waiting now: %" PRIu32 ".", part->total.waiting);
	if (!is_listed(report, class))
		fprintf(out, " That is little; --class %s lists it.", wait_classes[class].name);
	fputc('\n', out);
}

static void print_summary(const struct report *report)
{
	const struct selection *selection = &report->selection;
	const struct machine *machine = &report->store->machine;
	char line[TEXT_MAX], figures[2][FIGURE_MAX];

	snprintf(line, sizeof(line), "%s, Linux %s, %u CPUs: %s up to %s", machine->host,
		 machine->release, machine->online_cpus, text_time(figures[0], selection->duration),
		 text_timestamp(figures[1], selection->last->wall));
	print_clean(report->out, report->written ? "\n" : "", line);
	if (*change_text_source(line, &report->trend))
		print_clean(report->out, "", line);
	if (*coverage_of(line, report->options, machine))
		print_clean(report->out, "", line);
	if (*change_text_verdict(line, &report->trend))
		print_clean(report->out, "", line);
	print_clean(report->out, report->baseline ? "Now: " : "",
		    sentence_verdict(line, &report->insights.verdict, report->store));
	for_each_class(class, selection->classes) {
		print_class_summary(report, class);
		print_class_change(report, class);
	}
	for (size_t i = 0; i < report->insights.count; i++)
		print_clean(report->out, "* ",
			    sentence_of(line, &report->insights.items[i], report->store));
	for (size_t i = 0; change_text_warning(line, &report->trend, i); i++)
		print_clean(report->out, "! ", line);
	for (size_t i = 0; i < report->notes.count; i++)
		print_clean(report->out, "! ", report->notes.texts[i]);
	for (size_t i = machine->start_notes; i < machine->notes.count; i++)
		print_clean(report->out, "! ", machine->notes.items[i]);
}

/* Returns the text's width. */
static int format_cell(const struct listing *listing, enum column_id id, const struct row *row,
		       char text[TEXT_MAX])
{
	int width = column_format(listing->report->options->quiet ? id : column_for_people(id, row),
				  &listing->table, row, text);
	size_t length = strlen(text);

	if (id == COLUMN_CGROUP)
		width += snprintf(text + length, TEXT_MAX - length, "%s", title_gone(row));
	return width;
}

static int column_width(const struct listing *listing, enum column_id id)
{
	int widest = (int)strlen(class_column_title(listing_class(listing), id));
	char text[TEXT_MAX];

	for (size_t at = 0; at < listing->table.order.count; at++) {
		int width = format_cell(listing, id, table_row(&listing->table, at), text);

		widest = MAX(widest, width);
	}
	return columns[id].unit == UNIT_TIME ? MAX(widest, TIME_WIDTH_MIN) : widest;
}

/* Prints @row, or the headings if @row is NULL. */
static void print_line(const struct listing *listing, const int *widths, const struct row *row)
{
	char text[TEXT_MAX];
	int blanks = 1;

	for (size_t i = 0; listing->ids[i]; i++) {
		const struct column *column = &columns[listing->ids[i]];
		int width =
			row ? format_cell(listing, listing->ids[i], row, text) :
			      snprintf(text, sizeof(text), "%s",
				       class_column_title(listing_class(listing), listing->ids[i]));
		int padding = widths[i] - width;
		bool left = column->unit >= UNIT_FLAG;

		fprintf(listing->report->out, "%*s%s", blanks + (left ? 0 : padding), "", text);
		blanks = GAP + (left ? padding : 0);
	}
	fputc('\n', listing->report->out);
}

static void print_frames(FILE *out, struct frame_walk walk)
{
	char frame[TEXT_MAX];

	while (stacks_next_frame(&walk, frame, sizeof(frame)))
		print_clean(out, "                ", frame);
}

static void print_stacks(FILE *out, const struct stacks *stacks, const struct row *row,
			 const char *whose)
{
	const struct row_stack *found;
	size_t count = stacks_of(stacks, row, &found);

	for (const struct row_stack *stack = found; stack < found + count; stack++) {
		const char *mark = stacks_mark(stack);
		char waits[FIGURE_MAX], time[FIGURE_MAX];

		fprintf(out, DETAIL_INDENT "%s, for %s%s in %s%s %s:\n", whose, mark,
			text_time(time, stack->figures.tally.time), mark,
			text_count(waits, stack->figures.tally.count),
			stack->figures.tally.count == 1 ? "wait" : "waits");
		print_frames(out, FRAME_WALK(stack));
	}
}

static void print_command(FILE *out, const struct name *task)
{
	if (task && task->command)
		print_clean(out, DETAIL_INDENT "command: ", task->command);
	if (task && name_has_inner_ids(task))
		fprintf(out, DETAIL_INDENT "in its container: pid %" PRIu32 ", tid %" PRIu32 "\n",
			task->ns_pid, task->ns_tid);
}

/* Prints why the tasks of @row waited, and where its holders ran. */
static void print_holding(const struct listing *listing, const struct row *row)
{
	const struct holding *lock = listing_lock_holding(listing, row);
	char text[TEXT_MAX], share[FIGURE_MAX], time[FIGURE_MAX];
	FILE *out = listing->report->out;
	const struct row_stack *found;
	size_t count = stacks_of(&listing->running, row, &found);
	struct state_line state;

	for (size_t rank = 0; holding_text_state(&state, row->holding, rank); rank++) {
		fprintf(out, DETAIL_INDENT "for ~%s (%s),", text_time(time, state.time),
			text_percent(share, state.share));
		print_clean(out, " ", state.text);
	}
	if (holding_text_turn(text, lock))
		print_clean(out, DETAIL_INDENT, text);
	if (holding_text_untraced_spin(text, lock))
		print_clean(out, DETAIL_INDENT, text);
	for (size_t at = 0; at < count && at < RUNNING_STACKS_MAX; at++) {
		fprintf(out, DETAIL_INDENT "holder running, for ~%s:\n",
			text_time(time, found[at].figures.tally.time));
		print_frames(out, FRAME_WALK(&found[at]));
	}
	if (count > RUNNING_STACKS_MAX)
		fprintf(out, DETAIL_INDENT "holder running, in %zu more stacks.\n",
			count - RUNNING_STACKS_MAX);
}

static void choose_columns(struct listing *listing)
{
	enum column_id usual[COLUMNS] = { COLUMN_CONTENDED, COLUMN_WAIT_TOTAL, COLUMN_WAIT_MAX,
					  COLUMN_AVG_WAIT };
	enum column_id shown[COLUMNS] = { COLUMN_END };

	if (listing->selection->total.waiting)
		column_add(usual, COLUMN_WAITING);
	listing_add_change(usual, listing);
	column_add(usual, listing->report->options->sort);
	listing_add_known(usual, listing, views[listing->view].own_figures);
	/* Scripts read these tables too, so their columns must not come and go with the data. */
	if (listing_class(listing) == CLASS_KERNEL || listing->report->options->quiet) {
		for (const enum column_id *id = views[listing->view].shown; *id; id++)
			if (*id != COLUMN_LABEL || column_is_known(*id, &listing->table))
				column_add(shown, *id);
	} else {
		listing_add_shown(shown, listing);
	}
	if (!listing->report->options->quiet)
		listing_add_holding(shown, listing);
	listing_choose_columns(listing, usual, shown);
}

/* Starts a table or a chart. Kernel locks come first, and so need no mention. */
static void print_title(FILE *out, enum wait_class class, const char *title)
{
	fprintf(out, "\n%s%s%s\n", class == CLASS_KERNEL ? "" : wait_classes[class].title,
		class == CLASS_KERNEL ? "" : ": ", title);
}

static void print_view(struct listing *listing)
{
	const struct options *options = listing->report->options;
	FILE *out = listing->report->out;
	enum wait_class class = listing_class(listing);
	size_t left_out = listing->table.rows.count - listing->table.order.count;
	int widths[COLUMNS] = { 0 };

	choose_columns(listing);
	for (size_t i = 0; listing->ids[i]; i++)
		widths[i] = column_width(listing, listing->ids[i]);
	if (!options->quiet) {
		if (class != CLASS_KERNEL || options->view_count > 1)
			print_title(out, class, class_view_title(class, listing->view));
		else
			fputc('\n', out);
		print_line(listing, widths, NULL);
		fputc('\n', out);
	}
	for (size_t at = 0; at < listing->table.order.count; at++) {
		const struct row *row = table_row(&listing->table, at);

		print_line(listing, widths, row);
		if (options->stacks && !options->quiet) {
			if (listing->view == VIEW_TASK || listing->view == VIEW_HOLDER)
				print_command(out, row->name);
			print_holding(listing, row);
		}
		if (listing->view != VIEW_HOLDER)
			print_stacks(out, &listing->waiters, row, "waiters");
		if (listing->view == VIEW_HOLDER || listing->view == VIEW_LOCK)
			print_stacks(out, &listing->holders, row, "holder");
	}
	if (left_out && !options->entries)
		fprintf(out, " and %zu more; --class %s lists all.\n", left_out,
			wait_classes[class].name);
}

static void print_blocked(const struct report *report)
{
	struct blocked_groups groups;
	FILE *out = report->out;
	char line[TEXT_MAX];

	blocked_group_by_stack(&groups, report);
	if (groups.count)
		fputs("\nStill blocked at the end\n\n", out);
	array_for_each(group, &groups) {
		for (size_t i = 0; i < group->named; i++)
			print_clean(out, " ", blocked_describe(line, report, group->oldest[i]));
		if (group->unnamed)
			fprintf(out, " and %zu more with this stack:\n", group->unnamed);
		print_frames(out, stacks_walk(stacks_frames(report->store, group->stack)));
	}
	if (groups.left_out)
		fprintf(out, " and %zu more with other stacks; --format json lists all.\n",
			groups.left_out);
}

static void print_timeline(const struct report *report, enum wait_class class)
{
	static const char *const levels[] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	const struct selection *selection = report_part(report, class);
	struct timeline timeline =
		timeline_covering(selection->first->start, selection->last->end, 0, TIMELINE_WIDTH);
	char line[TEXT_MAX], *end = line, title[TEXT_MAX], peak_text[FIGURE_MAX];
	double points[TIMELINE_WIDTH],
		peak = timeline_fill(&timeline, report->store, selection, 0, points);

	for (size_t at = 0; at < TIMELINE_WIDTH; at++)
		end = stpcpy(end, levels[points[at] > 0 ? (int)(points[at] / peak * 7 + 0.5) : 0]);
	snprintf(title, sizeof(title), "Tasks waiting over time, up to %s\n",
		 text_amount(peak_text, peak));
	print_title(report->out, class, title);
	print_clean(report->out, " ", line);
}

static int print_histogram(const struct report *report, enum wait_class class)
{
	char figures[3][FIGURE_MAX];
	struct band bands[BANDS_MAX];
	struct table total = { 0 };
	int err = report_total(report_part(report, class), &total);
	size_t count = err || !total.order.count ?
			       0 :
			       histogram_bands(&table_row(&total, 0)->lengths, bands, BANDS_MAX);

	if (count)
		print_title(report->out, class, "Lengths of waits\n");
	for (const struct band *band = bands; band < bands + count; band++)
		fprintf(report->out, " %10s to %10s %9s\n", text_time(figures[0], band->from),
			text_time(figures[1], band->to), text_count(figures[2], band->count));
	table_free(&total);
	return err;
}

static void print_hot_lines(const struct report *report, const profile_lines *lines,
			    bool with_stacks)
{
	char function[TEXT_MAX], share[FIGURE_MAX], before[2 * FIGURE_MAX];

	for (size_t at = 0; at < report_hot_count(report, lines); at++) {
		const struct profile_line *line = &lines->items[at];
		const char *rest = text_next_frame(function, sizeof(function), line->frames);

		snprintf(before, sizeof(before), " %6s  %-4s  ",
			 text_percent(share, profile_share(&report->profile, line->time)),
			 line->in_lock ? "lock" : "");
		print_clean(report->out, before, function);
		if (with_stacks)
			print_frames(report->out, stacks_walk(rest));
	}
}

static void print_hotspots(const struct report *report)
{
	const struct profile *profile = &report->profile;
	char busy[FIGURE_MAX], in_lock[FIGURE_MAX];

	fprintf(report->out,
		"\nHottest functions, in parts of all CPU time: %s busy, %s in lock code\n\n",
		text_percent(busy, profile_share(profile, profile->busy)),
		text_percent(in_lock, profile_share(profile, profile->in_lock)));
	print_hot_lines(report, &profile->functions, false);
	fputs("\nHottest stacks\n\n", report->out);
	print_hot_lines(report, &profile->stacks, true);
	fputs("\n" PROFILE_CAVEAT "\n", report->out);
}

static int print_class(const struct report *report, enum wait_class class)
{
	const struct options *options = report->options;
	const struct class_style *style = &class_styles[class];
	size_t count = options->views_given ? options->view_count : style->view_count;
	struct listing listing = { report, report_part(report, class),
				   .rows_max = options->entries };
	int err = 0;

	if (class != CLASS_KERNEL && !options->entries && !asks_for_all(options))
		listing.rows_max = UNASKED_ROWS;
	if (options->view_count == VIEWS) {
		print_timeline(report, class);
		err = print_histogram(report, class);
	}
	for (size_t i = 0; !err && i < count; i++) {
		listing.view = options->views_given ? options->views[i] : style->views[i];
		err = listing_print(listing, options->stacks, print_view);
	}
	return err;
}

int write_text(struct report *report)
{
	int err = 0;

	if (report->options->quiet)
		return listing_print_all(report, report->options->stacks, print_view, NULL);
	print_summary(report);
	for_each_class(class, report->classes)
		if (!err && is_listed(report, class))
			err = print_class(report, class);
	print_blocked(report);
	if (report->profile.capacity)
		print_hotspots(report);
	return err;
}
