// SPDX-License-Identifier: MIT
#include "tui/screen/view_cache.h"

#include <errno.h>
#include <string.h>

#include "model/base/hash.h"

static uint64_t mix(const uint64_t *words, size_t count)
{
	uint64_t hash = HASH_SEED;

	for (size_t i = 0; i < count; i++)
		hash = hash_add(hash, words[i]);
	return hash;
}

#define MIX(...)                               \
	mix((const uint64_t[]){ __VA_ARGS__ }, \
	    sizeof((uint64_t[]){ __VA_ARGS__ }) / sizeof(uint64_t))

static struct query query_of(const struct browser *browser, size_t steps)
{
	return (struct query){ .end = browser->store->pin,
			       .span = windows[browser->window].span,
			       .filter = &browser->session->options->filter,
			       .steps = browser->steps,
			       .step_count = steps,
			       .only_waiting = browser->only_waiting };
}

static uint64_t basis_of(const struct browser *browser, const struct query *query)
{
	uint64_t basis = MIX(browser->version, query->end, query->span, query->only_waiting);

	for (size_t i = 0; i < query->step_count; i++)
		basis = MIX(basis, query->steps[i].grouping, query->steps[i].id);
	return basis;
}

static const struct selection *recall(struct browser *browser, struct cached *cached,
				      const struct query *query)
{
	uint64_t basis = basis_of(browser, query);

	if (basis == browser->whole.basis)
		return &browser->whole.selection;
	if (basis != cached->basis)
		cached->basis =
			selection_build(&cached->selection, browser->store, query) ? 0 : basis;
	return cached->basis ? &cached->selection : NULL;
}

const struct selection *view_cache_select(struct browser *browser, struct cached *cached,
					  size_t steps)
{
	struct query query = query_of(browser, steps);

	return recall(browser, cached, &query);
}

int view_cache_history(struct browser *browser, size_t steps, const struct selection **selection)
{
	struct query query = query_of(browser, steps);

	*selection = NULL;
	if (!steps && filter_is_empty(query.filter))
		return 0;
	query.end = browser->frozen;
	query.span = SPAN_SINCE_START;
	query.only_waiting = false;
	*selection = recall(browser, &browser->history, &query);
	return *selection ? 0 : -ENOMEM;
}

static bool is_expanded(const struct row *row, void *context)
{
	struct browser *browser = context;

	return browser_is_unfolded(browser, row_identity(row),
				   row->value.grouping == GROUPING_SUBTREE ||
					   *browser_level(browser)->search);
}

static int update_table(struct browser *browser, const struct level *level)
{
	const struct selection *selection =
		view_cache_select(browser, &browser->listed, level->steps);
	const struct query query = query_of(browser, level->steps);
	const struct table_spec spec = { .grouping = views[level->view].grouping,
					 .split = browser->session->options->split,
					 .tree = browser->trees[level->view],
					 .expanded = is_expanded,
					 .context = browser,
					 .search = level->search,
					 .sort = columns[browser_sort(browser)].field,
					 .reverse = browser->reverse };
	uint64_t basis = MIX(basis_of(browser, &query), (uintptr_t)selection, spec.grouping,
			     spec.tree, hash_text(level->search, strlen(level->search)));
	uint64_t order = MIX(spec.sort, spec.reverse, spec.tree ? browser->fold_changes : 0);
	int err = selection ? 0 : -ENOMEM;

	if (!err && basis != browser->table_basis)
		err = table_build(&browser->table, selection, &spec);
	else if (!err && order != browser->order_basis)
		err = table_arrange(&browser->table, &spec);
	browser->table_basis = err ? 0 : basis;
	browser->order_basis = order;
	return err;
}

uint64_t view_cache_page_key(struct browser *browser)
{
	const struct level *level = browser_level(browser);
	const struct query query = query_of(browser, level->steps);

	return MIX(basis_of(browser, &query), level->pane, browser->depth,
		   (uint64_t)browser->columns, browser->fold_changes, browser->frozen,
		   browser->delay);
}

int view_cache_update(struct browser *browser)
{
	const struct level *level = browser_level(browser);
	struct query query = query_of(browser, 0);

	query.only_waiting = false;
	if (!recall(browser, &browser->whole, &query))
		return -ENOMEM;
	if (browser->insights_basis != browser->whole.basis &&
	    insights_find(&browser->insights, &browser->whole.selection))
		return -ENOMEM;
	browser->insights_basis = browser->whole.basis;
	return level->pane == PANE_TABLE ? update_table(browser, level) : 0;
}
