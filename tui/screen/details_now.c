// SPDX-License-Identifier: MIT
/*
 * The details page's section on open waits: who holds their locks, and the chain of waits behind.
 */
#include "tui/screen/details.h"

#include <stdio.h>

#include "model/insights/phrases.h"
#include "model/insights/wait_graph.h"
#include "tui/format/sentence.h"

#define WAITS_MAX 4

static void write_wait(struct details *details, const char *bullet, const struct open_wait *wait,
		       bool with_lock)
{
	char text[TEXT_MAX], task[TEXT_MAX], lock[TEXT_MAX], holder[TEXT_MAX], age[FIGURE_MAX];
	const struct store *store = details->store;
	struct statement awaited = { 0 };
	int used;

	if (with_lock) {
		SAY(&awaited, " for ");
		phrase_awaited(&awaited, store, &wait->key, "");
	}
	sentence_name(task, store, NAME_TASK, wait->key.task);
	if (wait->key.flags & WAIT_LOCK_UNKNOWN)
		used = snprintf(text, sizeof(text),
				"%.100s has been blocked for at least %s, cause unknown", task,
				text_time(age, wait->age));
	else
		used = snprintf(text, sizeof(text), "%.100s has %s %s%s%.3000s", task,
				wait->key.flags & WAIT_POLLED ? "polled" : "waited",
				wait->key.flags & WAIT_AT_LEAST ? "at least " : "",
				text_time(age, wait->age),
				sentence_statement(lock, &awaited, store));
	if (with_lock && wait->holder != ID_NONE)
		used += snprintf(text + used, sizeof(text) - (size_t)used, ", %sheld by %s%.100s",
				 wait->holder == wait->key.holder ? "" : "now ",
				 wait->holder_uncertain ? "?" : "",
				 sentence_name(holder, store, NAME_TASK, wait->holder));
	/* Blame follows the holder only at the next sample, so name the blamed task too. */
	if (with_lock && wait->holder != ID_NONE && wait->holder != wait->key.holder)
		snprintf(text + used, sizeof(text) - (size_t)used, "; the wait is blamed on %.100s",
			 wait->key.holder == ID_NONE ?
				 "no known holder" :
				 sentence_name(holder, store, NAME_TASK, wait->key.holder));
	page_wrap(details->page, bullet, text_width(bullet) + 2,
		  wait->age >= SECOND ? STYLE_WARNING : STYLE_PLAIN, text);
}

/* Nobody holds what a blocked task waits for, nor a file system that is frozen. */
static bool can_have_holder(const struct store *store, const struct open_wait *wait)
{
	return wait_key_class(&wait->key) != CLASS_BLOCKED &&
	       (wait->holder != ID_NONE || !phrase_is_of_file_system(store, &wait->key));
}

static void write_holder(struct details *details, const struct open_wait *wait)
{
	char name[TEXT_MAX];

	page_add(details->page);
	page_add_field(details->page,
		       wait->holder_uncertain ? "Perhaps held now by" : "Held now by", STYLE_STRONG,
		       sentence_name(name, details->store, NAME_TASK, wait->holder));
	if (wait->holder == wait->key.holder && !id_is_fixed(wait->key.holder_cgroup))
		page_add_field(
			details->page, "in cgroup", STYLE_PLAIN,
			sentence_name(name, details->store, NAME_CGROUP, wait->key.holder_cgroup));
}

static int write_chain(struct details *details, const struct open_wait *oldest)
{
	struct wait_graph graph = { 0 };
	struct chain chain = { .count = 0 };
	int err = wait_graph_build(&graph, details->selection->last);

	if (!err)
		wait_graph_follow(&graph, oldest, &chain);
	if (!err && chain.end != CHAIN_DEADLOCK &&
	    !wait_graph_longest_chain(&graph, details->selection, &chain))
		chain.count = 0;
	if (chain.count) {
		page_heading(details->page,
			     chain.end == CHAIN_DEADLOCK ? "Deadlock" : "Chain of waits");
		for (size_t i = 0; i < chain.count; i++)
			write_wait(details, i ? "└" : "›", chain.waits[i], true);
	}
	if (chain.count && chain.end == CHAIN_DEADLOCK)
		page_wrap(
			details->page, "", 3, STYLE_ALARM,
			"These tasks wait for each other, and none can go on unless one gives up its wait.");
	wait_graph_free(&graph);
	return err;
}

/* Iterates over the selected open waits from the oldest on; waits of one age go in array order. */
static const struct open_wait *next_oldest(const struct selection *selection,
					   const struct open_wait *after)
{
	const struct open_wait *best = NULL;

	array_for_each(wait, &selection->last->open)
		if (selection->item_of_open.items[wait - selection->last->open.items] !=
			    IDMAP_NONE &&
		    (!after || wait->age < after->age ||
		     (wait->age == after->age && wait > after)) &&
		    (!best || wait->age > best->age))
			best = wait;
	return best;
}

int details_now(struct details *details)
{
	const struct open_wait *oldest = selection_oldest_wait(details->selection),
			       *wait = next_oldest(details->selection, NULL);
	bool of_lock = details->subject.grouping == GROUPING_LOCK;
	uint32_t waiting = 0;
	char more[2 * FIGURE_MAX];

	if (!wait)
		return 0;
	/* The selection's total leaves out blocked tasks whose lock is unknown, so count here. */
	array_for_each(item, &details->selection->items)
		waiting += item->figures.waiting;
	page_heading(details->page, "Waiting now");
	if (of_lock && oldest && can_have_holder(details->store, oldest))
		write_holder(details, oldest);
	for (int shown = 0; wait && shown < WAITS_MAX; shown++) {
		write_wait(details, "›", wait, !of_lock);
		wait = next_oldest(details->selection, wait);
	}
	if (waiting > WAITS_MAX) {
		snprintf(more, sizeof(more), "and %u more; press 2 for all", waiting - WAITS_MAX);
		page_wrap(details->page, "", 3, STYLE_FAINT, more);
	}
	return oldest ? write_chain(details, oldest) : 0;
}
