// SPDX-License-Identifier: MIT
#include "tui/screen/view_cache.h"

#include <errno.h>
#include <string.h>

#include "model/base/hash.h"
#include "tui/screen/details.h"
#include "tui/screen/help.h"
#include "tui/screen/insights_page.h"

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

struct timeline view_cache_timeline(const struct browser *browser, size_t count)
{
	const struct store *store = browser->store;
	const struct interval *newest =
		&store->intervals.items[store_interval_at(store, browser->frozen ?: UINT64_MAX)];
	uint64_t step = browser->session->set_delay ? browser->delay : 0;
	uint64_t start = browser->whole.selection.first->start;

	/* The last interval of a recording is cut short, and the one before tells its pace. */
	if (!step && newest > store->intervals.items)
		step = newest[-1].end - newest[-1].start;
	if (browser->ended)
		return timeline_covering(store->intervals.items[0].start, newest->end, 0, count);
	return timeline_covering(start, newest->end, step, count);
}

enum column_id view_cache_sort(struct browser *browser)
{
	return view_has_figure(browser_table_level(browser)->view, browser->sort) ?
		       browser->sort :
		       COLUMN_WAIT_TOTAL;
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
					 .sort = columns[view_cache_sort(browser)].field,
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

struct table *view_cache_lend_table(struct browser *browser)
{
	browser->table_basis = 0;
	return &browser->table;
}

static int update_page(struct browser *browser, const struct level *level)
{
	static int (*const writers[])(struct browser *) = {
		[PANE_DETAILS] = details_write,
		[PANE_INSIGHTS] = insights_page_write,
		[PANE_HELP] = help_write,
	};
	const struct query query = query_of(browser, level->steps);
	uint64_t basis = MIX(basis_of(browser, &query), level->pane, browser->depth,
			     (uint64_t)browser->columns, browser->fold_changes, browser->frozen,
			     browser->delay);

	if (basis == browser->page_basis)
		return 0;
	page_start(&browser->page, browser->columns);
	browser->page_basis = writers[level->pane](browser) || browser->page.err ? 0 : basis;
	return browser->page_basis ? 0 : -ENOMEM;
}

size_t view_cache_count(struct browser *browser)
{
	return browser_level(browser)->pane == PANE_TABLE ? browser->table.order.count :
							    browser->page.entries.count;
}

const struct row *view_cache_row(struct browser *browser)
{
	const struct level *level = browser_level(browser);

	return level->pane == PANE_TABLE && view_cache_count(browser) ?
		       table_row(&browser->table, level->cursor) :
		       NULL;
}

const struct page_entry *view_cache_entry(struct browser *browser)
{
	const struct level *level = browser_level(browser);

	return level->pane != PANE_TABLE && view_cache_count(browser) ?
		       &browser->page.entries.items[level->cursor] :
		       NULL;
}

static void place_cursor(struct browser *browser, size_t position)
{
	size_t count = view_cache_count(browser);

	browser_level(browser)->cursor = position < count ? position : count ? count - 1 : 0;
}

void view_cache_choose(struct browser *browser, size_t position)
{
	const struct page_entry *entry;
	const struct row *row;

	place_cursor(browser, position);
	row = view_cache_row(browser);
	entry = view_cache_entry(browser);
	browser_level(browser)->selected = row ? row_identity(row) : entry ? entry->identity : 0;
}

/* A row that has gone leaves the cursor where it was. */
static void follow_selected(struct browser *browser, struct level *level)
{
	size_t position = ROW_NONE;

	if (level->selected && level->pane == PANE_TABLE)
		position = table_find(&browser->table, level->selected);
	else if (level->selected)
		array_for_each(entry, &browser->page.entries)
			if (entry->identity == level->selected)
				position = (size_t)(entry - browser->page.entries.items);
	place_cursor(browser, position == ROW_NONE ? level->cursor : position);
}

int view_cache_update(struct browser *browser)
{
	struct level *level = browser_level(browser);
	struct query query = query_of(browser, 0);
	int err;

	query.only_waiting = false;
	if (!recall(browser, &browser->whole, &query))
		return -ENOMEM;
	if (browser->insights_basis != browser->whole.basis &&
	    insights_find(&browser->insights, &browser->whole.selection))
		return -ENOMEM;
	browser->insights_basis = browser->whole.basis;
	err = level->pane == PANE_TABLE ? update_table(browser, level) :
					  update_page(browser, level);
	if (!err)
		follow_selected(browser, level);
	return err;
}
