// SPDX-License-Identifier: MIT
#include "model/insights/wait_graph.h"

#include <errno.h>
#include <sys/param.h>

/*
 * A mutex is handed to its waiter before the waiter wakes. The waiter then appears to hold the lock
 * that it waits for, which must not be taken for a self-deadlock. File locks are not handed over.
 */
static bool has_holder(const struct open_wait *wait)
{
	return !id_is_fixed(wait->holder) && !(wait->key.flags & WAIT_LOCK_UNKNOWN) &&
	       (wait->holder != wait->key.task || wait->holder == wait->key.holder ||
		wait_key_class(&wait->key) == CLASS_FILE);
}

/* The position of the wait that @wait's holder is in, or IDMAP_NONE. */
static uint32_t next_of(const struct wait_graph *graph, const struct open_wait *wait)
{
	return has_holder(wait) ? idmap_get(&graph->wait_of_task, wait->holder) : IDMAP_NONE;
}

/* A task that polls may give up, and may not be waiting at this moment. */
static enum chain_end judge_cycle(const struct chain *chain)
{
	for (size_t i = chain->cycle_start; i < chain->count; i++)
		if (chain->waits[i]->holder_uncertain || chain->waits[i]->age < DEADLOCK_AGE_MIN ||
		    chain->waits[i]->key.flags & WAIT_POLLED)
			return CHAIN_CYCLE;
	return CHAIN_DEADLOCK;
}

void wait_graph_follow(const struct wait_graph *graph, const struct open_wait *wait,
		       struct chain *chain)
{
	*chain = (struct chain){ .end = CHAIN_TOO_LONG };
	while (chain->count < CHAIN_MAX) {
		uint32_t next = next_of(graph, wait);

		chain->waits[chain->count++] = wait;
		if (next == IDMAP_NONE) {
			chain->end = has_holder(wait) ? CHAIN_RUNS : CHAIN_UNKNOWN;
			return;
		}
		wait = &graph->interval->open.items[next];
		for (size_t i = 0; i < chain->count; i++) {
			if (chain->waits[i] == wait) {
				chain->cycle_start = i;
				chain->end = judge_cycle(chain);
				return;
			}
		}
	}
}

/*
 * True if @wait tells better than @other, of the same task, why that task does not go on. Of nested
 * waits that is the inner one, unless it is too young to be more than a step within the outer one.
 */
static bool tells_more(const struct open_wait *wait, const struct open_wait *other)
{
	if (wait_key_class(&wait->key) != wait_key_class(&other->key) &&
	    MIN(wait->age, other->age) >= DEADLOCK_AGE_MIN)
		return wait->age < other->age;
	return wait->age > other->age;
}

static int index_tasks(struct wait_graph *graph)
{
	class_set classes = graph->classes ?: CLASS_SET_ALL;
	const struct open_wait *waits = graph->interval->open.items;

	for (size_t at = 0; at < graph->interval->open.count; at++) {
		uint32_t known;

		if (waits[at].key.flags & WAIT_LOCK_UNKNOWN ||
		    !(classes & CLASS_BIT(wait_key_class(&waits[at].key))))
			continue;
		known = idmap_intern(&graph->wait_of_task, waits[at].key.task, at);
		if (known == IDMAP_NONE)
			return -ENOMEM;
		if (tells_more(&waits[at], &waits[known]))
			idmap_update(&graph->wait_of_task, waits[at].key.task, at);
	}
	return 0;
}

/* Each walk marks the waits that it passes, and has found a cycle if it meets its own mark. */
static int find_deadlocks(struct wait_graph *graph)
{
	const struct open_wait *waits = graph->interval->open.items;
	uint32_t *marks = calloc(graph->interval->open.count + 1, sizeof(*marks));
	int err = marks ? 0 : -ENOMEM;

	for (uint32_t walk = 1; !err && walk <= graph->interval->open.count; walk++) {
		uint32_t at = walk - 1;
		struct chain chain;

		for (; at != IDMAP_NONE && !marks[at]; at = next_of(graph, &waits[at]))
			marks[at] = walk;
		if (at == IDMAP_NONE || marks[at] != walk)
			continue;
		wait_graph_follow(graph, &waits[at], &chain);
		if (chain.end == CHAIN_DEADLOCK)
			err = array_push(&graph->deadlocks, chain);
	}
	free(marks);
	return err;
}

int wait_graph_build(struct wait_graph *graph, const struct interval *interval)
{
	graph->interval = interval;
	graph->deadlocks.count = 0;
	idmap_clear(&graph->wait_of_task);
	return index_tasks(graph) ?: find_deadlocks(graph);
}

void wait_graph_free(struct wait_graph *graph)
{
	array_free(&graph->deadlocks);
	idmap_free(&graph->wait_of_task);
}

bool wait_graph_longest_chain(const struct wait_graph *graph, const struct selection *selection,
			      struct chain *longest)
{
	struct chain chain;

	longest->count = 1;
	for (size_t at = 0; at < selection->item_of_open.count; at++) {
		if (selection->item_of_open.items[at] == IDMAP_NONE)
			continue;
		wait_graph_follow(graph, &graph->interval->open.items[at], &chain);
		if (chain.count > longest->count && chain.end != CHAIN_DEADLOCK)
			*longest = chain;
	}
	return longest->count > 1;
}
