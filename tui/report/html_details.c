// SPDX-License-Identifier: MIT
/* What opens below a row of the HTML page: who held and who waited, why, for how long and where. */
#include "tui/report/html_table.h"

#include <inttypes.h>
#include <sys/param.h>

#include "tui/format/holding_text.h"
#include "tui/format/sentence.h"
#include "tui/format/title.h"

/* These limits keep the page small enough to send. */
#define STACKS_MAX 5
#define CONTRIBUTORS_MAX 10
#define THREADS_MAX 100

void html_contributor(FILE *out, const struct contributors *set,
		      const struct contributor *contributor)
{
	const struct row row = contributor_row(set, contributor);
	bool of_holders = grouping_is_of_holders(set->grouping);
	char text[TEXT_MAX];

	if (of_holders && row.name && row.figures.flags & WAIT_UNCERTAIN)
		fputc('?', out);
	if (set->grouping == GROUPING_LOCK) {
		html_name(out, title_of(text, set->table, &row));
	} else if (!row.name || !row.name->text) {
		html_name(out, row_kind_label(row.kind == ROW_NORMAL ? ROW_UNKNOWN : row.kind));
	} else if (contributor->members == 1 && !contributor->merged) {
		html_name(out, sentence_name(text, row.store, NAME_TASK, row.name->id));
	} else {
		html_name(out, row.name->text);
		if (contributor->members)
			fprintf(out, " <small>(%s%" PRIu32 "&nbsp;threads)</small>",
				contributor->merged ? "&gt;" : "", contributor->members);
		else
			fputs(" <small>" OTHER_LABEL "</small>", out);
	}
}

static void start_share(FILE *out, const char *mark, uint64_t time, uint64_t whole)
{
	double share = whole ? (double)time / (double)whole : 0;
	char figure[FIGURE_MAX];

	fprintf(out, "<li style=--part:%.1f%%>", share * 100);
	html_text(out, "<span>", text_percent(figure, share), "</span>");
	fprintf(out, "<span>%s%s</span><span>", mark, text_time(figure, time));
}

static void print_contributors(FILE *out, const struct contributors *set, const struct row *row,
			       const char *heading, size_t most)
{
	const struct contributor *found;
	size_t count = contributors_of(set, row, &found);

	if (!count || (count == 1 && set->grouping != GROUPING_LOCK &&
		       grouping_subject(found->key, set->grouping) == ID_NONE))
		return;
	fprintf(out, "<div><h4>%s <small>by summed waiting</small></h4><ul class=shares>", heading);
	for (size_t i = 0; i < MIN(count, most); i++) {
		start_share(out, row->figures.flags & WAIT_ESTIMATED ? "~" : "",
			    found[i].figures.tally.time, row->figures.tally.time);
		html_contributor(out, set, &found[i]);
		fputs("</span>", out);
	}
	fputs("</ul>", out);
	if (count > most)
		fprintf(out, "<p class=omitted>and %zu more</p>", count - most);
	fputs("</div>", out);
}

static void print_holding(const struct html_table *table, const struct row *row)
{
	/* Turns and untraced spinning are those of a whole lock. */
	const struct holding *lock =
		table->view == VIEW_LOCK && !table->page->report->options->split ? row->holding :
										   NULL;
	FILE *out = table->page->out;
	struct state_line state;
	char text[TEXT_MAX];

	if (!(row->holding && row->holding->has_states) &&
	    !(lock && (lock->turn || lock->untraced_spin)))
		return;
	fputs("<div><h4>Why tasks waited <small>by summed waiting</small></h4><ul class=shares>",
	      out);
	for (size_t rank = 0; holding_text_state(&state, row->holding, rank); rank++) {
		start_share(out, "~", state.time, row->holding->time);
		html_text(out, "", state.text, "</span>");
	}
	fputs("</ul>", out);
	if (holding_text_turn(text, lock))
		html_text(out, "<p>", text, "</p>");
	if (holding_text_untraced_spin(text, lock))
		html_text(out, "<p>", text, "</p>");
	fputs("</div>", out);
}

static void print_place(FILE *out, const struct row *row)
{
	if (!row_has_address(row))
		return;
	fprintf(out, "<div><h4>Address</h4><code>%016" PRIx64 "</code>", row->name->address);
	if (row->name->description && row->name->text) {
		fputs("<h4>Place in its slab object</h4>", out);
		html_name(out, row->name->text);
	}
	fputs("</div>", out);
}

static void print_stacks(FILE *out, const struct stacks *stacks, const struct row *row,
			 const char *whose)
{
	const struct row_stack *found;
	size_t count = stacks_of(stacks, row, &found);
	char time[FIGURE_MAX];

	for (size_t i = 0; i < MIN(count, STACKS_MAX); i++) {
		fprintf(out, "<div><h4>%s, for %s%s <small>of summed waiting</small></h4>", whose,
			stacks_mark(&found[i]), text_time(time, found[i].figures.tally.time));
		html_frames(out, FRAME_WALK(&found[i]));
		if (i + 1 == STACKS_MAX && count > STACKS_MAX)
			fprintf(out, "<p class=omitted>and %zu more</p>", count - STACKS_MAX);
		fputs("</div>", out);
	}
}

void html_details(const struct html_table *table, const struct row *row)
{
	bool blocked = table->class == CLASS_BLOCKED;
	const char *holders = blocked ? "Woken by" : "Held by";
	FILE *out = table->page->out;

	fputs("<div class=cards>", out);
	if (table->view == VIEW_TASK)
		print_contributors(out, &table->waiters, row, "Threads", THREADS_MAX);
	if (table->view == VIEW_HOLDER)
		print_contributors(out, &table->holders, row, "Threads", THREADS_MAX);
	print_contributors(out, &table->locks, row, blocked ? "Objects" : "Locks",
			   CONTRIBUTORS_MAX);
	if (table->view != VIEW_HOLDER)
		print_contributors(out, &table->holders, row, holders, CONTRIBUTORS_MAX);
	if (table->view != VIEW_TASK)
		print_contributors(out, &table->waiters, row, "Waiters", CONTRIBUTORS_MAX);
	print_holding(table, row);
	if (row->lengths.count) {
		fputs("<div><h4>Lengths of waits</h4>", out);
		html_histogram(out, &row->lengths);
		fputs("</div>", out);
	}
	if (table->view == VIEW_LOCK)
		print_place(out, row);
	fputs("</div><div class=cards>", out);
	print_stacks(out, &table->waiter_stacks, row, "Waiters");
	print_stacks(out, &table->running_stacks, row, "Holder running");
	print_stacks(out, &table->holder_stacks, row, blocked ? "Waker" : "Holder");
	fputs("</div>", out);
}
