// SPDX-License-Identifier: MIT
#include "model/query/undecided.h"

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
		rest.pids.count = rest.tids.count = 0;
	return filter_accepts(&rest, store, key);
}

static bool might_match_step(const struct store *store, const struct wait_key *key,
			     struct grouping_value value)
{
	const struct name *partial, *wanted;

	if (grouping_matches(store, key, value))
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

bool undecided_might_match(const struct store *store, const struct query *query,
			   const struct wait_key *key)
{
	if (query->only_waiting || !wait_key_lacks_detail(key) ||
	    (query->filter && !might_pass_filter(query->filter, store, key)))
		return false;
	for (size_t i = 0; i < query->step_count; i++)
		if (!might_match_step(store, key, query->steps[i]))
			return false;
	return true;
}
