// SPDX-License-Identifier: MIT
#include "model/query/comparison.h"

#include "model/base/hash.h"
#include "model/query/lasting.h"
#include "model/query/namesakes.h"

/* A drill-down and a filter of locks, in terms that hold in any store. */
struct lasting_query {
	const struct grouping_value *steps;
	size_t count;
	struct idmap ids;    /* of each step, paired with its index */
	struct filter locks; /* these may be given by an address, or with a process id */
	struct idmap lock_ids;
	uint64_t hash;
};

static int add_step_id(struct lasting_query *lasting, size_t step, uint64_t id)
{
	id = hash_pair(id, step);
	if (lasting_set_has(&lasting->ids, id))
		return 0;
	lasting->hash += hash_pair(id, lasting->steps[step].grouping);
	return lasting_set_add(&lasting->ids, id);
}

/* A step can stand for several lasting ids, as a process does for the names of its threads. */
static int add_step(struct lasting_query *lasting, size_t at, const struct store *store)
{
	struct grouping_value step = lasting->steps[at];
	int err = 0;

	array_for_each(key, &store->keys)
		if (!err && lasting_differs(step.grouping) && grouping_matches(store, key, step))
			err = add_step_id(lasting, at, lasting_id(store, key, step.grouping));
	return err;
}

static int translate_steps(struct lasting_query *lasting, const struct store *now,
			   const struct store *before)
{
	int err = 0;

	for (size_t at = 0; !err && at < lasting->count; at++) {
		err = add_step_id(lasting, at, lasting->steps[at].id) ?: add_step(lasting, at, now);
		/* In a tree by name, all tasks below a row may have vanished. */
		if (!err && lasting->steps[at].grouping == GROUPING_COMM)
			err = add_step(lasting, at, before);
	}
	return err;
}

static int translate_locks(struct lasting_query *lasting, const struct store *now)
{
	int err = 0;

	array_for_each(key, &now->keys) {
		uint64_t id;

		if (err || !lasting->locks.locks.count ||
		    !filter_accepts(&lasting->locks, now, key))
			continue;
		id = lasting_id(now, key, GROUPING_LOCK);
		lasting->hash += lasting_set_has(&lasting->lock_ids, id) ? 0 : id;
		err = lasting_set_add(&lasting->lock_ids, id);
	}
	return err;
}

static bool matches_query(const struct store *store, const struct wait_key *key, void *context)
{
	struct lasting_query *lasting = context;

	for (size_t at = 0; at < lasting->count; at++) {
		struct grouping_value step = lasting->steps[at];

		if (lasting_differs(step.grouping) ?
			    !lasting_set_has(&lasting->ids,
					     hash_pair(lasting_id(store, key, step.grouping), at)) :
			    !grouping_matches(store, key, step))
			return false;
	}
	return filter_accepts(&lasting->locks, store, key) ||
	       lasting_set_has(&lasting->lock_ids, lasting_id(store, key, GROUPING_LOCK));
}

static uint64_t add_numbers(uint64_t hash, const filter_numbers *numbers)
{
	array_for_each(number, numbers)
		hash = hash_add(hash, *number);
	return hash_add(hash, numbers->count);
}

static int select_both(struct comparison *comparison, const struct query *query,
		       struct lasting_query *lasting, struct namesakes *filters)
{
	struct query wide = { .span = SPAN_SINCE_START,
			      .classes = query->classes,
			      .filter = &filters->before,
			      .test = matches_query,
			      .context = lasting };
	uint64_t hash =
		hash_add(hash_pair(lasting->hash, query->classes), (uintptr_t)query->filter);
	int err = 0;

	hash = add_numbers(add_numbers(hash, &filters->before.pids), &filters->before.tids);
	if (hash != comparison->before_hash)
		err = selection_build(&comparison->before, &comparison->baseline->store, &wide);
	comparison->before_hash = err ? 0 : hash;
	comparison->before.filter = query->filter;
	if (err || (!lasting->count && !lasting->locks.locks.count && !query->only_waiting &&
		    !filter_names_tasks(&filters->alike)))
		return err;

	wide.end = query->end;
	wide.span = query->span;
	wide.filter = &filters->alike;
	err = selection_build(&comparison->widened, comparison->now->store, &wide);
	comparison->widened.filter = query->filter;
	comparison->alike = &comparison->widened;
	return err;
}

int comparison_build(struct comparison *comparison, const struct baseline *baseline,
		     const struct selection *now, const struct query *query)
{
	struct lasting_query lasting = { .steps = query->steps, .count = query->step_count };
	struct namesakes filters = { 0 };
	int err;

	if (baseline != comparison->baseline)
		comparison->before_hash = 0;
	comparison->baseline = baseline;
	comparison->now = comparison->alike = now;
	comparison->only_waiting = query->only_waiting;
	if (!baseline)
		return 0;
	comparison->classes = now->duration ? now->classes & now->store->machine.classes &
						      baseline->store.machine.classes :
					      0;
	err = translate_steps(&lasting, now->store, &baseline->store);
	if (!err && query->filter) {
		lasting.locks.locks = query->filter->locks;
		err = translate_locks(&lasting, now->store) ?:
			      namesakes_find(&filters, query->filter, now->store, &baseline->store);
		filters.before.locks.count = filters.alike.locks.count = 0;
	}
	comparison->lacks_tasks = filters.missing;
	err = err ?: select_both(comparison, query, &lasting, &filters);
	idmap_free(&lasting.ids);
	idmap_free(&lasting.lock_ids);
	namesakes_free(&filters);
	return err;
}

void comparison_free(struct comparison *comparison)
{
	selection_free(&comparison->before);
	selection_free(&comparison->widened);
	*comparison = (struct comparison){ 0 };
}

static uint64_t time_of(const struct selection *selection, class_set classes)
{
	uint64_t time = 0;

	for_each_class(class, classes)
		time += selection->totals[class].tally.time;
	return time;
}

double comparison_share(const struct comparison *comparison)
{
	uint64_t alike = time_of(comparison->alike, comparison->classes);

	return alike ? (double)time_of(comparison->now, comparison->classes) / (double)alike : 1;
}

double comparison_rate_before(const struct comparison *comparison, class_set classes)
{
	double rate = 0;

	for_each_class(class, classes & comparison->classes) {
		uint64_t alike = time_of(comparison->alike, CLASS_BIT(class));
		double share =
			alike ? (double)time_of(comparison->now, CLASS_BIT(class)) / (double)alike :
				comparison_share(comparison);

		rate += share * comparison_rate(&comparison->before,
						time_of(&comparison->before, CLASS_BIT(class)));
	}
	return rate;
}

double comparison_rate_now(const struct comparison *comparison, class_set classes)
{
	double rate = 0;

	for_each_class(class, classes & comparison->classes)
		rate += comparison_rate(comparison->now,
					time_of(comparison->now, CLASS_BIT(class)));
	return rate;
}

bool comparison_scopes_differ(const struct comparison *comparison)
{
	const struct machine *before = &comparison->baseline->store.machine,
			     *now = &comparison->now->store->machine;

	return before->filtered != now->filtered ||
	       strcmp(before->scope ?: "", now->scope ?: "") != 0;
}
