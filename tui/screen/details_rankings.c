// SPDX-License-Identifier: MIT
/*
 * The rankings of the details page: by each other view, by socket, node and CPU, and the locks that
 * share a cache line.
 */
#include "tui/screen/details.h"

#include <stdio.h>

#include "model/insights/false_sharing.h"
#include "tui/format/sentence.h"
#include "tui/format/title.h"
#include "tui/screen/classes.h"

#define RANKING_ROWS_MAX 5
#define TOPOLOGY_ROWS_MAX 8

void details_add_share(const struct details *details, struct line *line,
		       const struct figures *figures)
{
	uint64_t total = details->selection->total.tally.time;
	const char *mark = figures->flags & WAIT_ESTIMATED ? "~" : "";
	char figure[FIGURE_MAX], marked[2 * FIGURE_MAX];
	/* A blocked task whose lock is unknown adds no waiting time, so show its age instead. */
	bool blocked = figures->flags & WAIT_LOCK_UNKNOWN && !figures->tally.time;

	line_right(line, STYLE_STRONG,
		   total && !blocked ?
			   text_percent(figure, (double)figures->tally.time / (double)total) :
			   "-",
		   8);
	snprintf(marked, sizeof(marked), "%s%s", blocked ? ">" : mark,
		 text_time(figure, blocked ? figures->oldest : figures->tally.time));
	line_right(line, STYLE_PLAIN, marked, 19);
	if (figures->tally.count) {
		line_right(line, STYLE_PLAIN, text_count(figure, figures->tally.count), 27);
		line_add(line, STYLE_FAINT, figures->tally.count == 1 ? " wait" : " waits");
	}
	line_pad(line, STYLE_PLAIN, 35);
}

/* Lists the @most values of @grouping that have the most waiting time. */
static int write_ranking(struct details *details, enum grouping grouping, const char *heading,
			 size_t most)
{
	const struct table *table = details->scratch;
	char title[TEXT_MAX];
	int err =
		table_build(details->scratch, details->selection,
			    &(struct table_spec){ .grouping = grouping, .sort = FIELD_WAIT_TOTAL });

	if (err)
		return err;
	page_heading(details->page, heading);
	for (size_t at = 0; at < table->order.count && at < most; at++) {
		const struct row *row = table_row(table, at);
		struct page_entry *entry = page_add(details->page);

		entry->identity = row_identity(row);
		entry->step = row->value;
		details_add_share(details, &entry->line, &row->figures);
		line_add(&entry->line, STYLE_WARNING,
			 row->figures.flags & WAIT_UNCERTAIN ? "?" : "");
		line_fit(&entry->line, STYLE_PLAIN, title_of(title, table, row),
			 line_room(&entry->line) - 1, CUT_MIDDLE);
	}
	if (table->order.count > most)
		line_print(&page_add(details->page)->line, STYLE_FAINT, "    and %zu more",
			   table->order.count - most);
	return 0;
}

int details_rankings(struct details *details)
{
	char heading[2 * FIGURE_MAX];
	int err = 0;

	for (enum view_id view = 0; !err && view < VIEWS; view++) {
		snprintf(heading, sizeof(heading), "%s: press %d for all",
			 classes_view_title(details->selection->classes, view), view + 1);
		if (views[view].grouping != details->subject.grouping)
			err = write_ranking(details, views[view].grouping, heading,
					    RANKING_ROWS_MAX);
	}
	return err;
}

static bool has_several(const struct machine *machine, enum grouping grouping)
{
	const struct cpu_place *first = NULL;

	array_for_each(cpu, &machine->cpus) {
		if (cpu->socket < 0)
			continue;
		if (first && (grouping == GROUPING_CPU ||
			      (grouping == GROUPING_NODE ? cpu->node != first->node :
							   cpu->socket != first->socket)))
			return true;
		first = first ?: cpu;
	}
	return false;
}

int details_topology(struct details *details)
{
	static const char *const headings[GROUPINGS] = {
		[GROUPING_SOCKET] = "Sockets", [GROUPING_NODE] = "Nodes", [GROUPING_CPU] = "CPUs"
	};
	int err = 0;

	for (enum grouping grouping = GROUPING_SOCKET; !err && grouping >= GROUPING_CPU; grouping--)
		if (has_several(&details->store->machine, grouping))
			err = write_ranking(details, grouping, headings[grouping],
					    TOPOLOGY_ROWS_MAX);
	return err;
}

int details_cache_line(struct details *details)
{
	char name[TEXT_MAX], time[FIGURE_MAX];
	struct shared_line shared = { 0 };
	int err = details->subject.grouping == GROUPING_LOCK ?
			  false_sharing_find(details->selection, details->subject.id, &shared) :
			  0;

	if (err || shared.count < 2)
		return err;
	page_heading(details->page, "Contended locks in the same cache line");
	for (const struct line_lock *lock = shared.locks; lock < shared.locks + shared.count;
	     lock++) {
		struct line *line = &page_add(details->page)->line;

		line_print(line, STYLE_FAINT, "    +%-3u",
			   (unsigned int)(lock->name->address - shared.address));
		line_right(line, STYLE_PLAIN, text_time(time, lock->tally.time), 19);
		line_add(line, STYLE_PLAIN, "  ");
		line_fit(line, lock->name->id == details->subject.id ? STYLE_STRONG : STYLE_PLAIN,
			 sentence_name(name, details->store, NAME_LOCK, lock->name->id),
			 line_room(line) - 1, CUT_MIDDLE);
	}
	return 0;
}
