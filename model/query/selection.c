// SPDX-License-Identifier: MIT
#include "model/query/selection.h"

#include <errno.h>
#include <sys/param.h>

#include "model/query/lasting.h"

/* Temporary values in item_of_key, for the keys that the query has rejected. */
#define REJECTED (IDMAP_NONE - 1)
#define UNDECIDED (IDMAP_NONE - 2) /* rejected only because the key lacks detail */

static bool has_class(const struct query *query, const struct wait_key *key)
{
	return !query->classes || query->classes & CLASS_BIT(wait_key_class(key));
}

static bool accepts(const struct store *store, const struct query *query,
		    const struct wait_key *key)
{
	if (!has_class(query, key) || (query->filter && !filter_accepts(query->filter, store, key)))
		return false;
	for (size_t i = 0; i < query->step_count; i++)
		if (!lasting_matches(store, key, query->steps[i]))
			return false;
	if (query->test && !query->test(store, key, query->context))
		return false;
	return query->only_waiting || !(key->flags & WAIT_LOCK_UNKNOWN);
}

/*
 * True if @wanted could name something that @partial has lost: an address, which is a number, or an
 * object, which contains characters that no C identifier has.
 */
static bool might_be_lock(const struct name *partial, const char *wanted)
{
	char *end;

	strtoull(wanted, &end, 16);
	return !*end || (!partial->object && strpbrk(wanted, "/:[ "));
}

static bool might_have_lock(const struct filter *filter, const struct store *store,
			    const struct wait_key *key)
{
	const struct name *lock = grouping_name(store, key, GROUPING_LOCK);

	if (!grouping_is_lost(store, key, GROUPING_LOCK))
		return false;
	array_for_each(wanted, &filter->locks)
		if (!lock || might_be_lock(lock, wanted->text))
			return true;
	return false;
}

static bool might_pass_filter(const struct filter *filter, const struct store *store,
			      const struct wait_key *key)
{
	/* The same filter, without the lists that the key cannot be checked against. */
	struct filter rest = *filter;

	if (might_have_lock(filter, store, key))
		rest.locks.count = 0;
	if (grouping_is_lost(store, key, GROUPING_STACK) || key->user_stack == ID_OTHER)
		rest.functions.count = 0;
	if (grouping_is_lost(store, key, GROUPING_CGROUP))
		rest.cgroups.count = 0;
	if (grouping_is_lost(store, key, GROUPING_CPU))
		rest.cpus.count = 0;
	if (grouping_is_lost(store, key, filter->tids.count ? GROUPING_TASK : GROUPING_PROCESS))
		rest.pids.count = rest.tids.count = rest.processes.count = 0;
	return filter_accepts(&rest, store, key);
}

static bool might_match_step(const struct store *store, const struct wait_key *key,
			     struct grouping_value value)
{
	const struct name *partial, *wanted;

	if (lasting_matches(store, key, value))
		return true;
	if (!grouping_is_lost(store, key, value.grouping))
		return false;
	partial = grouping_name(store, key, value.grouping);
	if (!partial)
		return value.id != ID_OTHER;
	wanted = name_table_find(&store->names, partial->kind, value.id);
	if (!wanted)
		return !id_is_fixed(value.id);
	/* A step to a partial name selects only the keys with exactly that name. */
	if (wanted->partial || wanted->group != partial->group)
		return false;
	if (partial->object)
		return wanted->object && !strcmp(wanted->object, partial->object);
	return partial->kind != NAME_TASK || !partial->pid || partial->pid == wanted->pid;
}

/* True if @query, which has rejected @key, might have accepted it with its full detail. */
static bool might_accept(const struct store *store, const struct query *query,
			 const struct wait_key *key)
{
	if (query->only_waiting || !wait_key_lacks_detail(key) || !has_class(query, key) ||
	    (query->filter && !might_pass_filter(query->filter, store, key)))
		return false;
	for (size_t i = 0; i < query->step_count; i++)
		if (!might_match_step(store, key, query->steps[i]))
			return false;
	return !query->test || query->test(store, key, query->context);
}

/* An interval belongs to a window if its middle does, so that jitter does not change the count. */
static void find_window(struct selection *selection, const struct query *query)
{
	const struct store *store = selection->store;
	const struct interval *last =
		&store->intervals.items[store_interval_at(store, query->end ?: UINT64_MAX)];
	const struct interval *first = last;

	while (first > store->intervals.items &&
	       last->end - (first[-1].start / 2 + first[-1].end / 2) <= query->span)
		first--;
	selection->first = first;
	selection->last = last;
	for (const struct interval *interval = first; interval <= last; interval++)
		selection->duration += interval->end - interval->start;
}

static uint32_t flags_of(const struct wait_key *key)
{
	return key->flags | (key->flags & WAIT_AT_LEAST ? (uint32_t)FIGURES_AT_LEAST : 0) |
	       (key->flags & WAIT_SAMPLED ? (uint32_t)WAIT_ESTIMATED : 0);
}

/* reset() has reserved an item for every key and open wait. */
static uint32_t add_item(struct selection *selection, const struct wait_key *key)
{
	selection->items.items[selection->items.count] = (struct selected){
		key, { .classes = CLASS_BIT(wait_key_class(key)), .flags = flags_of(key) }
	};
	return (uint32_t)selection->items.count++;
}

static void add_open_waits(struct selection *selection, const struct query *query)
{
	const struct store *store = selection->store;

	array_for_each(wait, &selection->last->open) {
		uint32_t key = idmap_get(&store->key_index, wait_key_id(&wait->key)),
			 item = IDMAP_NONE;

		if (accepts(store, query, &wait->key)) {
			struct figures open = { .oldest = wait->age,
						.waiting = 1,
						.flags = flags_of(&wait->key) };

			/* The key of an open wait may have been evicted from the store. */
			if (key != IDMAP_NONE)
				item = selection->item_of_key.items[key];
			if (item == IDMAP_NONE)
				item = add_item(selection, &wait->key);
			if (key != IDMAP_NONE)
				selection->item_of_key.items[key] = item;
			tally_count(&open.tally, wait->age);
			figures_merge(&selection->items.items[item].figures, &open);
		}
		selection->item_of_open.items[selection->item_of_open.count++] = item;
	}
}

/* Adds the losses of @interval, except those that are known to be of another class. */
static void add_losses(struct selection *selection, const struct interval *interval)
{
	const struct wait_key *keys = selection->store->keys.items;
	struct losses lost = interval->lost;

	for_each_class(class, ~selection->classes) {
		lost.waits -= lost.of_class[class].waits;
		lost.stacks -= lost.of_class[class].stacks;
	}
	if (!(selection->classes & CLASS_BIT(CLASS_KERNEL)))
		lost.untimed = 0;
	for (size_t at = 0;
	     lost.detail && selection->classes != CLASS_SET_ALL && at < interval->entries.count;
	     at++) {
		const struct interval_entry *entry = &interval->entries.items[at];
		const struct wait_key *key = &keys[entry->key];

		if (!(selection->classes & CLASS_BIT(wait_key_class(key))) &&
		    wait_key_lacks_detail(key))
			lost.detail -= entry->tally.count;
	}
	/* Where a wait lost its detail is not kept by class. */
	if (lost.detail != interval->lost.detail) {
		lost.detail_in_kernel = MIN(lost.detail_in_kernel, lost.detail);
		lost.detail_in_sample = MIN(lost.detail_in_sample, lost.detail);
		lost.detail_in_history = MIN(lost.detail_in_history, lost.detail);
	}
	losses_merge(&selection->lost, &lost);
}

static void add_interval(struct selection *selection, const struct query *query,
			 const struct interval *interval)
{
	const struct store *store = selection->store;

	add_losses(selection, interval);
	array_for_each(entry, &interval->entries) {
		uint32_t *item = &selection->item_of_key.items[entry->key];

		if (*item == IDMAP_NONE) {
			const struct wait_key *key = &store->keys.items[entry->key];

			if (!query->only_waiting && accepts(store, query, key))
				*item = add_item(selection, key);
			else
				*item = might_accept(store, query, key) ? UNDECIDED : REJECTED;
		}
		if (*item == UNDECIDED)
			selection->undecided += entry->tally.count;
		else if (*item != REJECTED)
			tally_merge(&selection->items.items[*item].figures.tally, &entry->tally);
	}
}

/* A blocked wait gets its type and its object from its stack too. */
static bool depends_on_stacks(const struct query *query)
{
	const struct filter *filter = query->filter;
	bool blocked = query->classes == CLASS_BIT(CLASS_BLOCKED);

	for (size_t i = 0; i < query->step_count; i++)
		if (grouping_needs_stack(query->steps[i].grouping) ||
		    (blocked && query->steps[i].grouping == GROUPING_LOCK))
			return true;
	return filter &&
	       (filter->functions.count || (blocked && (filter->types || filter->locks.count)));
}

static int reset(struct selection *selection, const struct store *store, const struct query *query)
{
	size_t open;

	*selection = (struct selection){ .store = store,
					 .classes = query->classes ?: CLASS_SET_ALL,
					 .filter = query->filter,
					 .items = selection->items,
					 .item_of_key = selection->item_of_key,
					 .item_of_open = selection->item_of_open };
	selection->items.count = selection->item_of_key.count = selection->item_of_open.count = 0;
	selection->by_stack = depends_on_stacks(query);
	selection->filtered = store->machine.filtered || query->step_count || query->only_waiting ||
			      (query->filter && !filter_is_empty(query->filter));
	if (!store->intervals.count)
		return 0;

	find_window(selection, query);
	open = selection->last->open.count;
	if (array_reserve(&selection->items, store->keys.count + open) ||
	    array_reserve(&selection->item_of_key, store->keys.count) ||
	    array_reserve(&selection->item_of_open, open)) {
		selection->first = selection->last = NULL;
		return -ENOMEM;
	}
	while (selection->item_of_key.count < store->keys.count)
		selection->item_of_key.items[selection->item_of_key.count++] = IDMAP_NONE;
	return 0;
}

int selection_build(struct selection *selection, const struct store *store,
		    const struct query *query)
{
	int err = reset(selection, store, query);

	if (!selection->last)
		return err;
	add_open_waits(selection, query);
	for (const struct interval *interval = selection->first; interval <= selection->last;
	     interval++)
		add_interval(selection, query, interval);

	array_for_each(item, &selection->item_of_key)
		if (*item == REJECTED || *item == UNDECIDED)
			*item = IDMAP_NONE;
	array_for_each(item, &selection->items)
		if (!(item->key->flags & WAIT_LOCK_UNKNOWN))
			figures_merge(&selection->totals[wait_types[item->key->type].class],
				      &item->figures);
	for_each_class(class, selection->classes)
		figures_merge(&selection->total, &selection->totals[class]);
	return 0;
}

void selection_free(struct selection *selection)
{
	array_free(&selection->items);
	array_free(&selection->item_of_key);
	array_free(&selection->item_of_open);
}

static size_t insert_wait(struct long_wait *waits, size_t count, size_t room, struct long_wait wait)
{
	size_t at;

	if (count == room && (!room || wait.length <= waits[room - 1].length))
		return count;
	if (count < room)
		count++;
	for (at = count - 1; at && waits[at - 1].length < wait.length; at--)
		waits[at] = waits[at - 1];
	waits[at] = wait;
	return count;
}

size_t selection_longest(const struct selection *selection, struct long_wait *waits, size_t room)
{
	const struct interval *last = selection->last;
	size_t count = 0;

	if (!last)
		return 0;
	for (size_t i = 0; i < last->open.count; i++) {
		const struct open_wait *wait = &last->open.items[i];

		if (selection->item_of_open.items[i] != IDMAP_NONE)
			count = insert_wait(
				waits, count, room,
				(struct long_wait){ &wait->key, wait->age, last->wall, true });
	}
	for (const struct interval *interval = selection->first; interval <= last; interval++) {
		array_for_each(entry, &interval->entries) {
			struct long_wait wait = { &selection->store->keys.items[entry->key],
						  entry->tally.max,
						  interval->wall - (interval->end - entry->max_at),
						  false };

			if (entry->tally.count &&
			    selection->item_of_key.items[entry->key] != IDMAP_NONE)
				count = insert_wait(waits, count, room, wait);
		}
	}
	return count;
}

uint64_t selection_time_in(const struct selection *selection, const struct interval *interval,
			   enum wait_class class)
{
	uint64_t time = 0;

	array_for_each(entry, &interval->entries)
		if (selection->item_of_key.items[entry->key] != IDMAP_NONE &&
		    wait_types[selection->store->keys.items[entry->key].type].class == class)
			time += entry->tally.time;
	return time;
}

bool selection_estimates(const struct selection *selection, const struct figures *figures)
{
	return figures->flags & (selection->by_stack ? WAIT_ESTIMATED : WAIT_SAMPLED);
}

const struct open_wait *selection_oldest_wait(const struct selection *selection)
{
	const struct open_wait *oldest = NULL;

	for (size_t i = 0; i < selection->item_of_open.count; i++) {
		const struct open_wait *wait = &selection->last->open.items[i];

		if (selection->item_of_open.items[i] != IDMAP_NONE &&
		    !(wait->key.flags & WAIT_LOCK_UNKNOWN) && (!oldest || wait->age > oldest->age))
			oldest = wait;
	}
	return oldest;
}
