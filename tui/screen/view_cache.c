// SPDX-License-Identifier: MIT
#include "tui/screen/view_cache.h"

#include <errno.h>
#include <string.h>

#include "model/base/hash.h"

static uint64_t hash_words(const uint64_t *words, size_t count)
{
	uint64_t hash = HASH_SEED;

	for (size_t i = 0; i < count; i++)
		hash = hash_add(hash, words[i]);
	return hash;
}

#define HASH(...)                                     \
	hash_words((const uint64_t[]){ __VA_ARGS__ }, \
		   sizeof((uint64_t[]){ __VA_ARGS__ }) / sizeof(uint64_t))

static struct query query_of(struct browser *browser, size_t steps)
{
	return (struct query){ .end = browser->store->pin,
			       .span = windows[browser->window].span,
			       .classes = browser_level(browser)->classes,
			       .filter = &browser->session->options->filter,
			       .steps = browser->steps,
			       .step_count = steps,
			       .only_waiting = browser->only_waiting };
}

static uint64_t query_hash(const struct browser *browser, const struct query *query)
{
	uint64_t hash = HASH(browser->version, query->end, query->span, query->classes,
			     query->only_waiting);

	for (size_t i = 0; i < query->step_count; i++)
		hash = HASH(hash, query->steps[i].grouping, query->steps[i].id);
	return hash;
}

/* Runs @query into @cached, unless that or browser->all_waits has its result already. */
static const struct selection *
select_cached(struct browser *browser, struct cached_selection *cached, const struct query *query)
{
	uint64_t hash = query_hash(browser, query);

	if (hash == browser->all_waits.hash)
		return &browser->all_waits.selection;
	if (hash != cached->hash)
		cached->hash =
			selection_build(&cached->selection, browser->store, query) ? 0 : hash;
	return cached->hash ? &cached->selection : NULL;
}

const struct selection *view_cache_select(struct browser *browser, struct cached_selection *cached,
					  size_t steps)
{
	struct query query = query_of(browser, steps);

	return select_cached(browser, cached, &query);
}

int view_cache_compare(struct browser *browser, const struct selection *selection, size_t steps)
{
	struct query query = query_of(browser, steps);

	return comparison_build(&browser->table_changes, browser->session->baseline, selection,
				&query);
}

int view_cache_history(struct browser *browser, size_t steps, const struct selection **selection)
{
	struct query query = query_of(browser, steps);

	*selection = NULL;
	if (!steps && filter_is_empty(query.filter))
		return 0;
	query.end = browser->paused_at;
	query.span = SPAN_SINCE_START;
	query.classes = browser->session->options->classes;
	query.only_waiting = false;
	*selection = select_cached(browser, &browser->graph_waits, &query);
	return *selection ? 0 : -ENOMEM;
}

static bool is_expanded(const struct row *row, void *context)
{
	struct browser *browser = context;

	return browser_is_expanded(browser, row_identity(row),
				   row->value.grouping == GROUPING_SUBTREE ||
					   *browser_level(browser)->search);
}

static int update_table(struct browser *browser, const struct level *level)
{
	const struct selection *selection =
		view_cache_select(browser, &browser->table_waits, level->steps);
	const struct query query = query_of(browser, level->steps);
	const struct table_spec spec = { .grouping = views[level->view].grouping,
					 .split = browser->session->options->split,
					 .tree = browser->trees[level->view],
					 .expanded = is_expanded,
					 .context = browser,
					 .search = level->search,
					 .sort = columns[browser_sort(browser)].field,
					 .reverse = browser->reverse,
					 .comparison = &browser->table_changes };
	uint64_t hash = HASH(query_hash(browser, &query), (uintptr_t)selection, spec.grouping,
			     spec.tree, hash_text(level->search, strlen(level->search)));
	uint64_t order = HASH(spec.sort, spec.reverse, spec.tree ? browser->expansions.count : 0);
	int err = selection ? 0 : -ENOMEM;

	if (!err && hash != browser->table_hash)
		err = view_cache_compare(browser, selection, level->steps) ?:
			      table_build(&browser->table, selection, &spec);
	else if (!err && order != browser->order_hash)
		err = table_arrange(&browser->table, &spec);
	browser->table_hash = err ? 0 : hash;
	browser->order_hash = order;
	return err;
}

uint64_t view_cache_page_hash(struct browser *browser)
{
	const struct level *level = browser_level(browser);
	const struct query query = query_of(browser, level->steps);

	return HASH(query_hash(browser, &query), level->pane, browser->depth,
		    (uint64_t)browser->columns, browser->expansions.count, browser->paused_at,
		    browser->delay);
}

int view_cache_update(struct browser *browser)
{
	const struct level *level = browser_level(browser);
	struct query query = query_of(browser, 0);

	query.classes = browser->session->options->classes;
	query.only_waiting = false;
	if (!select_cached(browser, &browser->all_waits, &query))
		return -ENOMEM;
	if (browser->insights_hash != browser->all_waits.hash &&
	    (insights_find(&browser->insights, &browser->all_waits.selection) ||
	     comparison_build(&browser->all_changes, browser->session->baseline,
			      &browser->all_waits.selection, &query) ||
	     trend_find(&browser->trend, &browser->all_changes)))
		return -ENOMEM;
	browser->insights_hash = browser->all_waits.hash;
	return level->pane == PANE_TABLE ? update_table(browser, level) : 0;
}
