// SPDX-License-Identifier: MIT
/*
 * The waits as the other views see them, where they took place, and a lock's neighbours.
 */
#include "tui/screen/details.h"

#include <stdio.h>

#include "model/insights/false_sharing.h"
#include "tui/format/sentence.h"
#include "tui/format/title.h"

#define RANKS_MAX 5
#define PLACES_MAX 8

static void write_ranking(struct details *details, const char *heading, size_t most)
{
	const struct table *table = details->scratch;
	char title[TEXT_MAX];

	page_heading(details->page, heading);
	for (size_t at = 0; at < table->order.count && at < most; at++) {
		const struct row *row = table_row(table, at);
		struct page_entry *entry = page_add(details->page);

		entry->identity = row_identity(row);
		entry->step = row->value;
		details_portion(details, &entry->line, &row->figures);
		line_add(&entry->line, STYLE_WARNING,
			 row->figures.flags & WAIT_UNCERTAIN ? "?" : "");
		line_fit(&entry->line, STYLE_PLAIN, title_of(title, table, row),
			 line_room(&entry->line) - 1, CUT_MIDDLE);
	}
	if (table->order.count > most)
		line_print(&page_add(details->page)->line, STYLE_FAINT, "    and %zu more",
			   table->order.count - most);
}

static int rank(struct details *details, enum grouping grouping)
{
	return table_build(details->scratch, details->selection,
			   &(struct table_spec){ .grouping = grouping, .sort = FIELD_WAIT_TOTAL });
}

int details_rankings(struct details *details)
{
	char heading[FIGURE_MAX];

	for (enum view_id view = 0; view < VIEWS; view++) {
		int err;

		if (views[view].grouping == details->subject.grouping)
			continue;
		err = rank(details, views[view].grouping);
		if (err)
			return err;
		snprintf(heading, sizeof(heading), "%s (%d)", views[view].title, view + 1);
		write_ranking(details, heading, RANKS_MAX);
	}
	return 0;
}

static bool has_several(const struct machine *machine, enum grouping grouping)
{
	const struct cpu_place *first = NULL;

	array_for_each(place, &machine->cpus) {
		if (place->socket < 0)
			continue;
		if (first && (grouping == GROUPING_CPU ||
			      (grouping == GROUPING_NODE ? place->node != first->node :
							   place->socket != first->socket)))
			return true;
		first = first ?: place;
	}
	return false;
}

int details_places(struct details *details)
{
	static const char *const headings[GROUPINGS] = {
		[GROUPING_SOCKET] = "Sockets", [GROUPING_NODE] = "Nodes", [GROUPING_CPU] = "CPUs"
	};

	for (enum grouping grouping = GROUPING_SOCKET; grouping >= GROUPING_CPU; grouping--) {
		int err;

		if (!has_several(&details->store->machine, grouping))
			continue;
		err = rank(details, grouping);
		if (err)
			return err;
		write_ranking(details, headings[grouping], PLACES_MAX);
	}
	return 0;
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
